/* libcorcheck_empty_hooks.so: hooks that do nothing, so that a benchmark times only the way to
 * them. CORCHECK_HOOKS is 3 or 3WithInfo, or count for direct hooks that only count. */
#include "asm/record.h"
#include "reference/callbacks.h"
#include "reference/com.h"
#include "reference/settings.h"

/* It compiles to a bare return, and so keeps every register. */
static void direct(void)
{
}

static void with_info(uintptr_t client, HookInfo hook)
{
    (void)client, (void)hook;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    const char *hooks = cc_setting("CORCHECK_HOOKS");
    void *found = NULL;
    if (!hooks || FAILED(CC_CALL(runtime, QueryInterface, &IID_ICorProfilerInfo3, &found)))
        return E_FAIL;
    ICorProfilerInfo3 *info = found;
    bool counts = strcmp(hooks, "count") == 0;
    bool is_direct = counts || strcmp(hooks, "3") == 0;
    DirectHook *hook = counts ? cc_count_hook : direct;
    COR_PRF_MONITOR mask = COR_PRF_MONITOR_ENTERLEAVE | (is_direct ? 0 : COR_PRF_ENABLE_FRAME_INFO);
    if (FAILED(CC_CALL(info, SetEventMask, (uint32_t)mask)))
        return E_FAIL;
    return is_direct ? CC_CALL(info, SetEnterLeaveFunctionHooks3, hook, hook, hook)
                     : CC_CALL(info, SetEnterLeaveFunctionHooks3WithInfo, with_info, with_info,
                               with_info);
}

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object)
{
    cc_handlers.Initialize = initialize;
    return cc_get_class_object(clsid, clsid, iid, object);
}
