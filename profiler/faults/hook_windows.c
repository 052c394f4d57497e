/* Mistakes that only Windows' calling convention punishes. */
#include "faults/hook.h"

/* An enter hook has no register to keep, so there a C function is legal. */
static bool register_plain_c(void)
{
    cc_use_direct_hooks();
    *(cc_near_miss ? &cc_direct_hooks.enter : &cc_direct_hooks.leave) =
        (DirectHook *)cc_plain_c_hook;
    return true;
}

static bool clobber_linux_scratch(void)
{
    return cc_clobber_register("leave", cc_near_miss ? "xmm5" : "xmm6");
}

static bool overrun_home_area(void)
{
    return cc_leave_with(cc_leave_overrunning_home_area, cc_leave_filling_home_area);
}

static bool park_result(void)
{
    cc_after_leave = cc_ask_for_thread;
    return cc_leave_with(cc_leave_then_call_parking_result, cc_leave_then_call);
}

static bool omit_unwind_data(void)
{
    return cc_leave_with(cc_leave_calling_undescribed, cc_leave_jumping_undescribed);
}

static const cc_fault faults[] = {
    {"c-function-as-leave-hook", .install = register_plain_c},
    {"clobber-saved-vector", .install = clobber_linux_scratch},
    {"hook-overruns-home-area", .install = overrun_home_area},
    {"hook-parks-result-in-scratch", .install = park_result},
    {"hook-without-unwind-data", .install = omit_unwind_data},
    {0},
};
CC_REGISTER_FAULTS(faults)
