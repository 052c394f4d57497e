/* A profiler with fifty call sites that can fail, for the benchmark of the sweep. */
#include "reference/callbacks.h"
#include "reference/com.h"

static ICorProfilerInfo12 *info;

#define SITE                                                                                       \
    if (SUCCEEDED(CC_CALL(info, EnumModules, &modules)))                                           \
        CC_RELEASE(modules);
#define TEN_SITES SITE SITE SITE SITE SITE SITE SITE SITE SITE SITE

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)module;
    ICorProfilerModuleEnum *modules;
    if (SUCCEEDED(status)) {
        TEN_SITES TEN_SITES TEN_SITES TEN_SITES TEN_SITES
    }
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    void *found = NULL;
    HRESULT result = CC_CALL(runtime, QueryInterface, &IID_ICorProfilerInfo12, &found);
    info = found;
    return FAILED(result) ? result : CC_CALL(info, SetEventMask, COR_PRF_MONITOR_MODULE_LOADS);
}

HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object)
{
    cc_handlers = (ICorProfilerCallback11Vtbl){
        .LoadAsNotificationOnly = cc_handlers.LoadAsNotificationOnly,
        .Initialize = initialize,
        .ModuleLoadFinished = module_loaded,
    };
    return cc_get_class_object(clsid, clsid, iid, object);
}
