/* Finds how deep the calling thread has been. The unused part of its stack is wiped to zero, so
 * whatever is not zero later is a mark of use. A call leaves one even below an untouched buffer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Asks where this thread's stack is, the first time. That may allocate. */
void cc_marks_prepare(void);
/* False on a signal's own stack, or on a thread that is not prepared. The rest need it true. */
bool cc_is_on_thread_stack(const void *local);

typedef enum cc_reach {
    CC_WHOLE_STACK, /* it takes a few system calls */
    CC_NEARBY,      /* until a long stretch has no mark */
} cc_reach;

/* The address of the lowest mark; or, with none, one a little below the caller's frame. */
uintptr_t cc_lowest_mark(cc_reach reach);
void cc_wipe_marks(cc_reach reach);
