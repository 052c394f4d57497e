/* The runtime is slow to start, so a thread that the subject has started makes its call too early.
 *
 * Nothing is made up: the starting thread is held, and the runtime itself refuses the call. A
 * subject whose thread waits for a sign of the start is never struck, and the hold times out. */
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/inject/causes/table.h"
#include "layer/inject/injector.h"
#include "layer/state/hold.h"

enum {
    START_MILLISECONDS = 2500,
    /* For the thread's next calls, or its first retries. */
    LINGER_MICROSECONDS = 100000,
};

enum stage {
    STARTING,
    HOLDING,
    STRUCK,
    OVER,
};

static const cc_failure *chosen;
static atomic_uintptr_t now = STARTING;

static void note_opening(cc_point point, const cc_call *call)
{
    static cc_openings openings = {.kind = "slow-start"};
    if (point != CC_REQUEST_CHECKED || !cc_is_subjects_thread())
        return;
    const cc_failure *row = cc_find_failure("slow-start", call->activity, NULL);
    if (row && cc_failure_fits(row, call))
        cc_count_opening(&openings, call->activity);
}

/* The collector is ready before the core library loads. The other methods fail until later, and
 * some need that library's ModuleID. */
static cc_activity holding_callback(void)
{
    return chosen->activity == CC_API_Info_ForceGC ? CC_ON_Initialize : CC_ON_ModuleLoadFinished;
}

static void hold_start(void)
{
    if (cc_advance(&now, STARTING, HOLDING))
        cc_hold_while(&now, HOLDING, START_MILLISECONDS * cc_layer_settings.slowdown);
    if (atomic_exchange(&now, OVER) == STRUCK)
        cc_hold_for(LINGER_MICROSECONDS);
}

static void at(cc_point point, cc_call *call)
{
    if (point == CC_CALLBACK_LEAVES && call->activity == holding_callback()) {
        hold_start();
    } else if (point == CC_REQUEST_RETURNED && call->activity == chosen->activity &&
               cc_result_of(call) == chosen->result) {
        cc_inject_fired("%s gave %s", cc_call_name(call), chosen->name);
        if (!cc_advance(&now, HOLDING, STRUCK))
            cc_advance(&now, STARTING, STRUCK);
    }
}

static bool start(void)
{
    cc_activity method;
    if (cc_plan_activity("method", true, &method))
        chosen = cc_find_failure("slow-start", method, NULL);
    cc_scale_hold_allowance(cc_layer_settings.slowdown);
    return chosen;
}

CC_REGISTER_INJECTOR("slow-start", start, .at = at, .note_opening = note_opening)
