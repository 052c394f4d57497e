/* The shell of the profilers that the cases in C++ make. */
#include "stage.h"

#include <pthread.h>
#include <stdlib.h>

#include "minimal/subject.h"

static ICorProfilerInfo12 *info;
static ModuleID first_module;
void *to_unlock_last;

void suspend_runtime(void)
{
    if (FAILED(info->vtbl->SuspendRuntime(info)))
        abort();
}

void resume_runtime(void)
{
    if (FAILED(info->vtbl->ResumeRuntime(info)))
        abort();
}

void force_gc(void)
{
    if (FAILED(info->vtbl->ForceGC(info)))
        abort();
}

void request_rejit(int of_no_method)
{
    mdMethodDef method = of_no_method ? 0x06ffffff : 0x06000001;
    if (FAILED(CC_CALL(info, RequestReJIT, 1, &first_module, &method)))
        abort();
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    info = subject_query(runtime, &IID_ICorProfilerInfo12);
    on_callback("Initialize");
    return CC_CALL(info, SetEventMask2,
                   COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_EXCEPTIONS |
                       COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_ENABLE_REJIT,
                   COR_PRF_HIGH_BASIC_GC >> 32);
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    first_module = first_module ? first_module : module;
    on_callback("ModuleLoadFinished");
    return to_unlock_last ? pthread_mutex_unlock(to_unlock_last) : S_OK;
}

#define CALLBACKS(X)                                                                               \
    X(JITCompilationStarted)                                                                       \
    X(JITCompilationFinished)                                                                      \
    X(ExceptionThrown)                                                                             \
    X(ExceptionSearchCatcherFound)                                                                 \
    X(ExceptionCatcherLeave)                                                                       \
    X(GarbageCollectionStarted)                                                                    \
    X(ReJITError)                                                                                  \
    X(Shutdown)
#define DEFINE(name)                                                                               \
    static HRESULT on_##name(void)                                                                 \
    {                                                                                              \
        on_callback(#name);                                                                        \
        return S_OK;                                                                               \
    }
CALLBACKS(DEFINE)

void subject_define(subject_definition *subject, const GUID *clsid)
{
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ModuleLoadFinished = module_loaded;
#define SET(name) subject->callbacks.name = (void *)on_##name;
    CALLBACKS(SET)
}
