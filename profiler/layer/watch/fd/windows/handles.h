/* A handle as the table has it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Windows' stand-ins, such as that for the calling thread, are negative, so the table has none. */
static inline int cc_number_of(const void *handle)
{
    return (int)(intptr_t)handle;
}

static inline bool cc_is_this_process(const void *process)
{
    return (intptr_t)process == -1;
}

/* For the arguments of NtDuplicateObject. */
static inline bool cc_closes_source(const void *process, const void *options)
{
    return cc_is_this_process(process) && (uintptr_t)options & 1;
}
