/* Stops the sampler's thread where a scenario asks, as the scheduler could, so that the scenario
 * can unload a module, end a thread or exit in the middle of a sample. The rules then see the call
 * as the runtime would have.
 *
 * A correct sampler makes that event's callback wait for it, which ends the stop. */
#include "layer/inject/sampler/trap.h"

#include "asm/checked_call.h"
#include "layer/core/injection.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/inject/sampler/samples.h"
#include "layer/inject/unload.h"
#include "layer/state/hold.h"
#include "layer/state/suspension.h"

enum {
    POLL_MILLISECONDS = 2,
    LONGEST_POLLS = 500,
    /* A callback that stays in progress for this long is taken to wait for the sampler. */
    WAITING_POLLS = 25,
};

static atomic_uintptr_t trap = CC_TRAP_NOTHING;
static cc_injection *planned; /* the process's own injector, if it has one */

static bool is_in_sampler(void)
{
    return !cc_subject_holds_suspension() &&
           (cc_is_subjects_thread() ||
            (cc_has_sampled_here() && !cc_current_callback() && !cc_checked_thread.frame));
}

static bool fits(cc_trap wanted, const cc_call *request)
{
    switch (wanted) {
    case CC_TRAP_SUSPENSION:
        return request->activity == CC_API_Info_SuspendRuntime;
    case CC_TRAP_THREAD_ID:
        return cc_method_of(request)->inputs & CC_MEANING(THREAD);
    case CC_TRAP_COLLECTIBLE_ID:
        return cc_module_at_risk(request);
    case CC_TRAP_ANY_CALL:
        return cc_is_info_call(request);
    default:
        return false;
    }
}

static void stay(void)
{
    unsigned waiting = 0, slowdown = cc_layer_settings.slowdown;
    for (unsigned polls = 0; polls < LONGEST_POLLS && waiting < WAITING_POLLS; polls++) {
        if (cc_hold_while(&trap, CC_TRAP_SPRUNG, POLL_MILLISECONDS * slowdown))
            return;
        cc_activity callback;
        waiting = cc_find_callback_elsewhere(&callback) ? waiting + 1 : 0;
    }
    cc_advance(&trap, CC_TRAP_SPRUNG, CC_TRAP_NOTHING);
}

static void at(cc_point point, cc_call *call)
{
    if (planned)
        planned(point, call);
    cc_trap wanted = (cc_trap)trap;
    if (wanted == CC_TRAP_NOTHING)
        return;
    if (point == CC_CALLBACK_LEAVES && call->activity == CC_ON_Shutdown)
        trap = CC_TRAP_NOTHING;
    else if (point == CC_REQUEST_ARRIVES && is_in_sampler() && fits(wanted, call) &&
             cc_advance(&trap, wanted, CC_TRAP_SPRUNG))
        stay();
}

void corcheck_trap_sampler(cc_trap wanted)
{
    if (cc_active_injection != at) {
        planned = cc_active_injection;
        __atomic_store_n(&cc_active_injection, at, __ATOMIC_RELEASE);
    }
    trap = wanted;
}

BOOL corcheck_is_sampler_trapped(void)
{
    return trap == CC_TRAP_SPRUNG;
}
