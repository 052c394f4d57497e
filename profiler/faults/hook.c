/* Direct hooks that do not keep a register. */
#include "asm/clobber.h"
#include "asm/hooks.h"
#include "faults/fault.h"
#include "reference/calls.h"
#include "reference/settings.h"

static cc_hook_target_table reference_targets;

static void enter(uintptr_t client)
{
    cc_fault_fires();
    reference_targets.enter(client);
}

static void leave(uintptr_t client)
{
    cc_fault_fires();
    reference_targets.leave(client);
}

/* Replaces `hook` with the one that overwrites the register in CORCHECK_FAULT_REGISTER. */
static bool replace(DirectHook **hook, const cc_clobber *clobbers)
{
    const char *name = cc_setting("CORCHECK_FAULT_REGISTER");
    for (const cc_clobber *each = clobbers; each->register_name; each++) {
        if (!name || strcmp(name, each->register_name) == 0) {
            *hook = each->hook;
            return true;
        }
    }
    return cc_refuse("CORCHECK_FAULT_REGISTER names no register that this hook must keep: %s",
                     name);
}

static bool clobber_argument(void)
{
    reference_targets = cc_direct_hooks.targets;
    cc_direct_hooks.targets.enter = enter;
    return replace(&cc_direct_hooks.enter, cc_enter_clobbers);
}

static bool clobber_result(void)
{
    reference_targets = cc_direct_hooks.targets;
    cc_direct_hooks.targets.leave = leave;
    return replace(&cc_direct_hooks.leave, cc_leave_clobbers) &&
           replace(&cc_direct_hooks.tailcall, cc_tailcall_clobbers);
}

const cc_fault cc_hook_faults[] = {
    {"clobber-argument-register", clobber_argument},
    {"clobber-return-register", clobber_result},
    {0},
};
