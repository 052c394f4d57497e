#include <errno.h>
#include <stdatomic.h>

#include "asm/hooks.h"
#include "corcheck_hooks.h"

static void ignore(uintptr_t client)
{
    (void)client;
}

int corcheck_hooks_register(corcheck_hook_function *enter, corcheck_hook_function *leave,
                            corcheck_hook_function *tailcall, corcheck_hooks *hooks)
{
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    if (!hooks)
        return EINVAL;
    if (atomic_flag_test_and_set(&taken))
        return EBUSY;
    cc_hook_targets = (cc_hook_target_table){enter ? enter : ignore, leave ? leave : ignore,
                                             tailcall ? tailcall : ignore};
    *hooks = (corcheck_hooks){cc_enter_stub, cc_leave_stub, cc_tailcall_stub};
    return 0;
}
