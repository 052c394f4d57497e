/* A profiler with fifty call sites that can fail, for the benchmark of the sweep. */
#include "minimal/subject.h"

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
    info = subject_query(runtime, &IID_ICorProfilerInfo12);
    return info ? CC_CALL(info, SetEventMask, COR_PRF_MONITOR_MODULE_LOADS) : E_FAIL;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ModuleLoadFinished = module_loaded;
}
