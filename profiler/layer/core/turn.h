/* A turn is the part of a callback during which a loader has passed control to an inner library. */
#pragma once

#include "layer/core/inner.h"

typedef struct cc_turn {
    cc_inner *inner;
    uintptr_t function; /* that the loader called */
    cc_call *callback;
    struct cc_turn *outer; /* an inner library may be a loader too */
    /* The callback's clocks as the turn began; see stopwatch.h for the second. */
    uint64_t began, subjects_time_before;
    uint64_t nested_time, nested_subjects_time; /* in turns within this one */
} cc_turn;

/* Set `inner` and `function` first. Returns false, and needs no end, if the thread is not in a
 * callback or the library has control already. */
bool cc_turn_begin(cc_turn *turn);
void cc_turn_end(cc_turn *turn);

/* The turn of this thread's innermost callback, or null. */
cc_turn *cc_current_turn(void);

/* The function that has control in the callback: an inner library's, or else the subject's. */
static inline uintptr_t cc_entry_of(const cc_call *callback)
{
    return callback->handed.turn ? callback->handed.turn->function : callback->site;
}

/* Charges a callback that the runtime made straight to an inner library, such as a hook. */
void cc_charge_if_inners(const cc_call *callback);
