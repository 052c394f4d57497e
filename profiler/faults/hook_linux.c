/* Mistakes that only Linux's calling conventions punish. */
#include "faults/hook.h"

static bool clobber_argument(void)
{
    return cc_clobber_register("enter", cc_near_miss ? CC_NO_ARGUMENT : CC_AN_ARGUMENT);
}

static bool spill_result(void)
{
    return cc_leave_with(cc_leave_spilling_to_home_area, cc_leave_spilling_below);
}

static bool register_plain_c(void)
{
    cc_use_direct_hooks();
    if (cc_near_miss)
        cc_direct_hooks.targets.enter = cc_plain_c_hook;
    else
        cc_direct_hooks.enter = (DirectHook *)cc_plain_c_hook;
    return true;
}

static bool install_forgetful_hook(void)
{
    cc_fault_fires(); /* now, since logging it would use the register */
    cc_use_direct_hooks();
    cc_after_enter = cc_ask_for_thread;
    cc_direct_hooks.enter = cc_near_miss ? cc_enter_then_call : cc_enter_then_call_without_last;
    return true;
}

/* The faults that have an `arch` in hook.ini. */
#if defined(__x86_64__)
static bool clobber_id(void)
{
    return cc_clobber_register("enter", cc_near_miss ? "r11" : "r14");
}

static bool clear_upper_halves(void)
{
    cc_use_firing_hooks();
    cc_direct_hooks.enter = cc_enter_clearing_upper_halves;
    cc_direct_hooks.leave = cc_leave_clearing_upper_halves;
    if (!cc_near_miss)
        cc_direct_hooks.tailcall = cc_tailcall_clearing_upper_halves;
    return true;
}

static void measure_name(void)
{
    static const char *volatile name = "the name of a method";
    volatile size_t length = strlen(name);
    (void)length;
}

static void (*next_tailcall)(uintptr_t client);

static void measuring_tailcall(uintptr_t client)
{
    next_tailcall(client);
    measure_name();
}

static bool save_only_xmm(void)
{
    cc_use_firing_hooks();
    cc_after_leave = measure_name;
    next_tailcall = cc_direct_hooks.targets.tailcall;
    if (cc_near_miss)
        cc_direct_hooks.targets.tailcall = measuring_tailcall;
    else
        cc_direct_hooks.tailcall = cc_tailcall_then_call_keeping_xmm;
    return true;
}

static bool choose_path(void)
{
    if (cc_near_miss)
        cc_use_firing_hooks();
    else
        cc_use_hooks_with_info();
    return true;
}

/* As any other profiler would, which takes the reference's shield away. */
static HRESULT register_unshielded(void)
{
    cc_fault_fires();
    return cc_near_miss ? S_OK
                        : CC_CALL(cc_runtime, SetEnterLeaveFunctionHooks3WithInfo,
                                  cc_info_hooks.enter, cc_info_hooks.leave, cc_info_hooks.tailcall);
}
#elif defined(__aarch64__)
static bool clobber_spare(void)
{
    return cc_clobber_register("leave", cc_near_miss ? "x9" : "x2");
}

static bool save_half_vectors(void)
{
    cc_use_firing_hooks();
    cc_after_enter = cc_dirty_scratch_registers;
    cc_direct_hooks.enter = cc_near_miss ? cc_enter_then_call : cc_enter_then_call_keeping_halves;
    return true;
}
#endif

static const cc_fault faults[] = {
    {"clobber-argument-register", .install = clobber_argument},
    {"c-function-as-direct-hook", .install = register_plain_c},
    {"hook-uses-home-area", .install = spill_result},
    {"hook-saves-too-little", .install = install_forgetful_hook},
#if defined(__x86_64__)
    {"clobber-id-register", .install = clobber_id},
    {"tailcall-hook-runs-vzeroupper", .install = clear_upper_halves},
    {"tailcall-hook-calls-strlen", .install = save_only_xmm},
    {"tailcall-hook-through-stub", .install = choose_path, .finish = register_unshielded},
#elif defined(__aarch64__)
    {"clobber-spare-register", .install = clobber_spare},
    {"hook-saves-half-vectors", .install = save_half_vectors},
#endif
    {0},
};
CC_REGISTER_FAULTS(faults)
