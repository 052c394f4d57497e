/* How an injector keeps a thread waiting, and what the cost rules need to know of that.
 *
 * A correct subject may itself wait for the thread that is held, so every hold times out. All the
 * holds of a process also draw on one allowance, by which the harness raises the time limit. They
 * poll and take no lock, so they are safe in a signal handler and in a suspended runtime. */
#pragma once

#include <stdatomic.h>

#include "layer/core/call.h"

/* The harness adds these seconds, times the machine's slowdown, to a run's time limit. */
#define CC_HOLD_ALLOWANCE_SECONDS 3

/* For an injector whose holds must outlast what QEMU slows down. Call it before any hold. */
void cc_scale_hold_allowance(unsigned slowdown);
bool cc_may_hold(void);
void cc_hold_for(unsigned microseconds);
/* Says whether the word changed in time. */
bool cc_hold_while(const atomic_uintptr_t *word, uintptr_t value, unsigned milliseconds);
/* Changes such a word, unless another thread has changed it from `from`. Says whether it did. */
static inline bool cc_advance(atomic_uintptr_t *word, uintptr_t from, uintptr_t to)
{
    return atomic_compare_exchange_strong(word, &from, to);
}
/* For a thread that has waited in some other way since `start`, a time from cc_nanoseconds. */
void cc_charge_hold(uint64_t start);

/* Whether any thread has been held since `start`. Another may have waited for it. */
bool cc_was_held_since(uint64_t start);

/* Whether the subject started the calling thread, as far as the layer can tell. */
bool cc_is_subjects_thread(void);
