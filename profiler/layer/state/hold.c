#include "layer/state/hold.h"

#include "asm/checked_call.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "os/pause.h"

enum {
    POLL_MICROSECONDS = 100
};

/* The allowance is for the whole process. */
static CC_LASTING _Atomic int64_t nanoseconds_left =
    CC_HOLD_ALLOWANCE_SECONDS * INT64_C(1000000000);
static CC_LASTING _Atomic uint64_t last_held;

bool cc_was_held_since(uint64_t start)
{
    return last_held > start;
}

void cc_scale_hold_allowance(unsigned slowdown)
{
    nanoseconds_left = CC_HOLD_ALLOWANCE_SECONDS * INT64_C(1000000000) * slowdown;
}

bool cc_may_hold(void)
{
    return nanoseconds_left > 0;
}

void cc_charge_hold(uint64_t start)
{
    uint64_t now = cc_nanoseconds();
    last_held = now;
    nanoseconds_left -= (int64_t)(now - start);
}

/* The time that really passed is charged, which on a busy machine is more. */
static void pause_for(unsigned microseconds)
{
    uint64_t start = cc_nanoseconds();
    cc_sleep_microseconds(microseconds);
    cc_charge_hold(start);
}

void cc_hold_for(unsigned microseconds)
{
    uint64_t end = cc_nanoseconds() + microseconds * UINT64_C(1000);
    for (uint64_t now; (now = cc_nanoseconds()) < end && cc_may_hold();) {
        uint64_t wanted = (end - now) / 1000 + 1, longest = 100 * (uint64_t)POLL_MICROSECONDS;
        pause_for((unsigned)(wanted < longest ? wanted : longest));
    }
}

bool cc_hold_while(const atomic_uintptr_t *word, uintptr_t value, unsigned milliseconds)
{
    uint64_t end = cc_nanoseconds() + milliseconds * UINT64_C(1000000);
    while (*word == value && cc_may_hold() && cc_nanoseconds() < end)
        pause_for(POLL_MICROSECONDS);
    return *word != value;
}

bool cc_is_subjects_thread(void)
{
    return !cc_this_thread()->is_runtimes && !cc_current_callback() && !cc_checked_thread.frame;
}
