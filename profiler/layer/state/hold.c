#include "layer/state/hold.h"

#include "asm/checked_call.h"
#include "layer/core/thread.h"
#include "layer/inject/injector.h"
#include "os/pause.h"

enum {
    POLL_MICROSECONDS = 100
};

static _Atomic int64_t nanoseconds_left = CC_HOLD_ALLOWANCE_SECONDS * INT64_C(1000000000);

static _Atomic uint64_t last_held;

bool cc_was_held_since(uint64_t start)
{
    return last_held > start;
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

const char *cc_bare_name(cc_activity activity)
{
    const char *name = cc_activity_name(activity);
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

bool cc_plan_activity(const char *argument, bool is_api, cc_activity *found)
{
    const char *name = cc_plan_text(argument);
    for (cc_activity each = 0; each < CC_METHOD_COUNT; each++) {
        if (cc_methods[each].is_api == is_api && strcmp(cc_bare_name(each), name) == 0) {
            *found = each;
            return true;
        }
    }
    return false;
}
