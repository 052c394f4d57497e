/* The cost rule about callbacks that keep the app waiting. */
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/state/hold.h"

enum {
    SLOW_MILLISECONDS = 200
};

static void check_duration(cc_call *callback)
{
    cc_checked(CC_RULE_cost_slow_callback);
    uint64_t own = callback->subjects_time / 1000000;
    /* The callback may have been waiting for a thread that an injector held. */
    if (own / cc_layer_settings.slowdown > SLOW_MILLISECONDS &&
        !cc_was_held_since(callback->started))
        cc_report((cc_finding){CC_RULE_cost_slow_callback, callback, .detail = callback->activity},
                  "%s ran or blocked for %llu ms, not counting its calls to the runtime",
                  cc_call_name(callback), (unsigned long long)own);
}

/* The others are the right places for slow work. */
static bool must_be_quick(cc_activity callback)
{
    return callback != CC_ON_Initialize && callback != CC_ON_InitializeForAttach &&
           callback != CC_ON_ProfilerAttachComplete && callback != CC_ON_Shutdown &&
           callback != CC_ON_ProfilerDetachSucceeded;
}

static const cc_observer observers[] = {
    {CC_SUBJECT_RETURNED, check_duration, CC_WHERE(must_be_quick)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
