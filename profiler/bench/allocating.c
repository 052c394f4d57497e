/* A profiler that allocates as much as a vendor's C++ agent does, for the benchmark of the watch.
 */
#include "bench/allocating_model.h"
#include "minimal/subject.h"

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    ICorProfilerInfo12 *info = subject_query(runtime, &IID_ICorProfilerInfo12);
    if (!info)
        return E_FAIL;
    model_configure();
    HRESULT result =
        CC_CALL(info, SetEventMask, COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_JIT_COMPILATION);
    CC_RELEASE(info);
    return result;
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)status;
    model_match_module(module);
    return S_OK;
}

static HRESULT compiling(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    model_describe_method(function);
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ModuleLoadFinished = module_loaded;
    subject->callbacks.JITCompilationStarted = compiling;
}
