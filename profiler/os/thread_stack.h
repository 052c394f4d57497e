/* Where a thread's stack lies. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cc_stack_bounds {
    uintptr_t top;
    size_t size, guard;
} cc_stack_bounds;

/* The calling thread's stack, as far as it may grow. */
bool cc_thread_stack(cc_stack_bounds *bounds);
