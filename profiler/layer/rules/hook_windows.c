/* hook.no-unwind-data. Compilers always write that data, but an assembler writes it only if asked.
 */
#include "asm/x64_shared/instructions.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/hooks.h"
#include "os/frames.h"
#include "os/loader.h"

/* Only the start of a hook is read, up to the first instruction that is not a prolog's. Code that
 * is in no library may get its unwind data later. */
static bool has_undescribed_frame(uintptr_t address)
{
    for (size_t seen = 0; seen < CC_MOST_INSTRUCTIONS; seen++) {
        if (!cc_is_code(address) || cc_function_around(address))
            return false;
        cc_effect effect = cc_step_over(&address);
        if (effect == CC_GROWS_STACK)
            return true;
        if (effect == CC_UNKNOWN_EFFECT || effect == CC_RETURNS)
            return false;
    }
    return false;
}

static void check_hooks(cc_call *registration)
{
    for (CC_HOOK_KIND kind = CC_HOOK_ENTER; kind <= CC_HOOK_TAILCALL; kind++) {
        uintptr_t hook = registration->arguments[kind];
        if (!hook)
            continue;
        cc_checked(CC_RULE_hook_no_unwind_data);
        if (has_undescribed_frame(hook))
            cc_report((cc_finding){CC_RULE_hook_no_unwind_data, .site = hook, .detail = kind,
                                   .of_no_callback = true},
                      "the %s hook moves rsp, but has no unwind data", cc_hook_names[kind]);
    }
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTENT, check_hooks, CC_ONLY(CC_API_ANY_SET_HOOKS)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
