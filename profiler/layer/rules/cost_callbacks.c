/* The cost rule about callbacks that keep the app waiting. */
#include <stdio.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/state/hold.h"

enum {
    SLOW_MILLISECONDS = 200,
    MILLISECOND = 1000 * 1000,
};

static bool is_slow(const cc_call *callback, uint64_t nanoseconds)
{
    /* The callback may have been waiting for a thread that an injector held. */
    return nanoseconds / MILLISECOND / cc_layer_settings.slowdown > SLOW_MILLISECONDS &&
           !cc_was_held_since(callback->started);
}

static void report(const cc_call *callback, uintptr_t function, uint64_t nanoseconds,
                   const char *history)
{
    cc_report((cc_finding){CC_RULE_cost_slow_callback, callback, function,
                           .detail = callback->activity, .history = history},
              "%s ran or blocked for %llu ms, not counting its calls to the runtime",
              cc_call_name(callback), (unsigned long long)(nanoseconds / MILLISECOND));
}

/* No inner library of a loader was slow by itself, so the finding goes to the largest share. */
static void report_shared(const cc_call *callback, uint64_t whole)
{
    const cc_handed *handed = &callback->handed;
    uint64_t loaders = whole > handed->quick_time ? whole - handed->quick_time : 0;
    bool is_loaders = loaders > handed->longest_time;
    char history[160];
    (void)snprintf(
        history, sizeof history,
        "the loader and its inner libraries shared this time; the most, %llu ms, was here",
        (unsigned long long)((is_loaders ? loaders : handed->longest_time) / MILLISECOND));
    report(callback, is_loaders ? callback->site : handed->longest_function, whole, history);
}

static void check_duration(cc_call *callback)
{
    cc_checked(CC_RULE_cost_slow_callback);
    uint64_t reported = callback->handed.slow_time;
    uint64_t rest = callback->subjects_time > reported ? callback->subjects_time - reported : 0;
    if (!is_slow(callback, rest))
        return;
    if (callback->handed.quick_time > 0)
        report_shared(callback, rest);
    else
        report(callback, callback->site, rest, NULL);
}

/* The others are the right places for slow work. */
static bool must_be_quick(cc_activity callback)
{
    return callback != CC_ON_Initialize && callback != CC_ON_InitializeForAttach &&
           callback != CC_ON_ProfilerAttachComplete && callback != CC_ON_Shutdown &&
           callback != CC_ON_ProfilerDetachSucceeded;
}

static void check_turn(cc_call *callback, uintptr_t function, uint64_t nanoseconds)
{
    cc_handed *handed = &callback->handed;
    if (must_be_quick(callback->activity) && is_slow(callback, nanoseconds)) {
        report(callback, function, nanoseconds, NULL);
        handed->slow_time += nanoseconds;
        return;
    }
    handed->quick_time += nanoseconds;
    if (nanoseconds > handed->longest_time) {
        handed->longest_time = nanoseconds;
        handed->longest_function = function;
    }
}

static const cc_observer observers[] = {
    {CC_SUBJECT_RETURNED, check_duration, CC_WHERE(must_be_quick)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .turn_took = check_turn)
