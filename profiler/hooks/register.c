#include <errno.h>

#include "asm/hooks.h"
#include "asm/test_and_set.h"
#include "corcheck_hooks.h"

static void ignore(uintptr_t client)
{
    (void)client;
}

int corcheck_hooks_register(corcheck_hook_function *enter, corcheck_hook_function *leave,
                            corcheck_hook_function *tailcall, corcheck_hooks *hooks)
{
    static long taken;
    if (!hooks)
        return EINVAL;
    if (CC_TEST_AND_SET(&taken))
        return EBUSY;
    cc_hook_targets = (cc_hook_target_table){enter ? enter : ignore, leave ? leave : ignore,
                                             tailcall ? tailcall : ignore};
    *hooks = (corcheck_hooks){cc_enter_stub, cc_leave_stub, cc_tailcall_stub};
    return 0;
}
