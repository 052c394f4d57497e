/* A thread of the subject's is about to use an ID of a collectible module, and is held until the
 * app has unloaded it. The rules then see the call as the runtime would have.
 *
 * A correct subject holds the unload up until that thread is done, and so the hold times out. */
#include "layer/inject/unload.h"

#include "layer/core/access.h"
#include "layer/core/thread.h"
#include "layer/inject/injector.h"
#include "layer/state/hold.h"
#include "layer/state/id_table.h"

enum {
    UNLOAD_MILLISECONDS = 1500,
    USE_MILLISECONDS = 200,
};

/* What `awaited` holds when it is no ModuleID. */
enum {
    NOTHING,
    UNLOADED,
};

static cc_activity chosen;
static atomic_uintptr_t awaited = NOTHING;
static CC_THREAD_LOCAL bool was_held;

static ModuleID owner_among(const cc_call *request, int index)
{
    const cc_parameter *parameter = &cc_method_of(request)->parameters[index];
    /* No rule has looked at the pointers yet. */
    if (parameter->is_output || !cc_is_followed(parameter->meaning) ||
        (parameter->is_pointer && !cc_can_access(request->arguments[index], false)))
        return 0;
    for (size_t i = 0; i < cc_value_count(request, index); i++) {
        cc_id_entry entry;
        if (cc_id_find(cc_value_at(request, index, i), &entry, NULL) &&
            entry.state == CC_STATE_LIVE && entry.owner != 0)
            return entry.owner;
    }
    return 0;
}

ModuleID cc_module_at_risk(const cc_call *request)
{
    cc_visit visit;
    if (!(cc_method_of(request)->inputs & CC_ANY_ID) || !cc_work_begin(&visit))
        return 0;
    ModuleID module = 0;
    for (int i = 0; i < cc_method_of(request)->parameter_count && !module; i++)
        module = owner_among(request, i);
    cc_work_end(visit);
    return module;
}

static ModuleID module_at_risk(cc_point point, const cc_call *request)
{
    return point == CC_REQUEST_ARRIVES && cc_is_subjects_thread() ? cc_module_at_risk(request) : 0;
}

static void note_opening(cc_point point, const cc_call *call)
{
    static cc_openings openings = {.kind = "unload"};
    if (module_at_risk(point, call))
        cc_count_opening(&openings, call->activity);
}

static bool replace(uintptr_t from, uintptr_t to)
{
    return atomic_compare_exchange_strong(&awaited, &from, to);
}

static void hold_until_unloaded(const cc_call *request, ModuleID module)
{
    if (!module || !cc_may_hold() || !replace(NOTHING, module))
        return;
    cc_inject_fired(
        "the profiler's thread was held before %s, so that the module could unload first",
        cc_call_name(request));
    cc_hold_while(&awaited, module, UNLOAD_MILLISECONDS);
    was_held = !replace(module, NOTHING);
}

static void at(cc_point point, cc_call *call)
{
    if (point == CC_CALLBACK_LEAVES && call->activity == CC_ON_ModuleUnloadFinished) {
        /* Otherwise the next module could take the address first, and hide the mistake. */
        if (replace(call->arguments[0], UNLOADED))
            cc_hold_while(&awaited, UNLOADED, USE_MILLISECONDS);
    } else if (point == CC_REQUEST_LEAVES && was_held) {
        was_held = false;
        awaited = NOTHING;
    } else if (call->activity == chosen) {
        hold_until_unloaded(call, module_at_risk(point, call));
    }
}

static bool start(void)
{
    return cc_plan_activity("method", true, &chosen);
}

CC_REGISTER_INJECTOR("unload", start, .at = at, .note_opening = note_opening)
