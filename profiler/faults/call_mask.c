/* Masks and hooks that the runtime refuses, or accepts to no effect. */
#include "faults/fault.h"
#include "reference/settings.h"

static void add_events(COR_PRF_MONITOR events)
{
    uint32_t low, high;
    if (SUCCEEDED(CC_CALL(cc_runtime, GetEventMask2, &low, &high)))
        CC_CALL(cc_runtime, SetEventMask2, low | (uint32_t)events, high | (uint32_t)(events >> 32));
}

static void ignore_call(uintptr_t client, HookInfo hook)
{
    (void)client, (void)hook;
}

static void register_hooks(void)
{
    cc_fault_fires();
    CC_CALL(cc_runtime, SetEnterLeaveFunctionHooks3WithInfo, ignore_call, ignore_call, ignore_call);
}

static bool without_reference_hooks(void)
{
    cc_settings.mask &= ~(COR_PRF_MONITOR_ENTERLEAVE | COR_PRF_ENABLE_FUNCTION_ARGS |
                          COR_PRF_ENABLE_FUNCTION_RETVAL | COR_PRF_ENABLE_FRAME_INFO);
    return true;
}

static HRESULT prepare_for_hooks(void)
{
    add_events(COR_PRF_MONITOR_ENTERLEAVE | COR_PRF_ENABLE_FRAME_INFO);
    if (cc_near_miss)
        register_hooks();
    return S_OK;
}

/* Waits for a module that is worth hooking. */
static HRESULT register_on_demand(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)module, (void)status;
    if (!cc_near_miss && cc_fault_strikes())
        register_hooks();
    return S_OK;
}

static HRESULT register_before_mask(void)
{
    if (!cc_near_miss)
        register_hooks();
    return prepare_for_hooks();
}

static HRESULT widen_mask(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)module, (void)status;
    if (cc_fault_strikes())
        add_events(cc_near_miss ? COR_PRF_MONITOR_EXCEPTIONS : COR_PRF_DISABLE_ALL_NGEN_IMAGES);
    return S_OK;
}

static bool ask_for(COR_PRF_MONITOR events, COR_PRF_MONITOR prerequisite)
{
    cc_fault_fires();
    cc_settings.mask =
        (cc_settings.mask & ~prerequisite) | events | (cc_near_miss ? prerequisite : 0);
    return true;
}

static bool ask_for_allocations(void)
{
    return ask_for(COR_PRF_MONITOR_OBJECT_ALLOCATED, COR_PRF_ENABLE_OBJECT_ALLOCATED);
}

static bool ask_for_moves(void)
{
    return ask_for(COR_PRF_HIGH_MONITOR_GC_MOVED_OBJECTS, COR_PRF_MONITOR_GC);
}

static const cc_fault faults[] = {
    {"hooks-after-initialize", .install = without_reference_hooks, .finish = prepare_for_hooks,
     .on.ModuleLoadFinished = register_on_demand},
    {"hooks-before-mask", .install = without_reference_hooks, .finish = register_before_mask},
    {"change-immutable-flag", .on.ModuleLoadFinished = widen_mask},
    {"allocations-not-enabled", .install = ask_for_allocations},
    {"moves-without-gc-events", .install = ask_for_moves},
    {0},
};
CC_REGISTER_FAULTS(faults)
