/* A direct hook finds junk in every scratch register when it starts, and again after each of its
 * API calls. Today's runtime leaves most of them alone, which hides a hook that saves too few. */
#include "asm/junk.h"
#include "asm/checked_call.h"
#include "asm/hooks.h"
#include "layer/inject/injector.h"
#include "layer/state/hooks.h"

static void note_opening(cc_point point, const cc_call *call)
{
    static cc_openings openings = {.kind = "junk"};
    if (point == CC_REQUEST_ARRIVES && cc_checked_thread.frame)
        cc_count_opening(&openings, call->activity);
}

static void count_hooks(const cc_call *registration)
{
    for (CC_HOOK_KIND kind = CC_HOOK_ENTER; kind <= CC_HOOK_TAILCALL; kind++) {
        if (registration->arguments[kind])
            cc_inject_fired(
                "junk in scratch registers, at each direct hook and after each API call");
    }
}

static void at(cc_point point, cc_call *call)
{
    if (point == CC_REQUEST_LEAVES)
        cc_dirty_scratch_registers();
    else if (point == CC_REQUEST_CHECKED &&
             call->activity == CC_API_Info_SetEnterLeaveFunctionHooks3)
        count_hooks(call);
}

static bool start(void)
{
    static DirectHook *const with_junk[] = {cc_junk_enter, cc_junk_leave, cc_junk_tailcall};
    cc_replace_checked_calls(with_junk);
    return true;
}

CC_REGISTER_INJECTOR("junk", start, .at = at, .note_opening = note_opening)
