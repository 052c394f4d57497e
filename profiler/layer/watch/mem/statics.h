/* The subject's static objects, from the moment that their destructors run. What a destructor frees
 * is watched as any freed block is. The object itself shares its page with live variables, so it
 * cannot be closed: it is watched for changes, and in the calls that accesses.c checks. */
#pragma once

#include "layer/watch/mem/misuse.h"

/* Bounds all destroyed objects. */
extern _Atomic uintptr_t cc_destroyed_start, cc_destroyed_end;

static inline bool cc_may_be_destroyed(const void *address)
{
    return (uintptr_t)address < cc_destroyed_end && (uintptr_t)address >= cc_destroyed_start;
}

void cc_statics_start(void);
/* Reports the use if the address is in a destroyed object. */
void cc_statics_check_use(const void *address, cc_misuse misuse);
/* Looks for changes since the destructors. */
void cc_statics_check_all(void);
