/* The shell of the profilers that the cases in C++ make. */
#include "stage.h"

#include <stdlib.h>

#include "minimal/subject.h"

static ICorProfilerInfo12 *info;
static ModuleID first_module;
static ThreadID main_thread;
int (*unlock_last)(void *lock);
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

void ask_about_module(void)
{
    AssemblyID assembly;
    CC_CALL(info, GetModuleInfo, first_module, NULL, 0, NULL, NULL, &assembly);
}

void ask_about_thread(void)
{
    uint32_t id;
    CC_CALL(info, GetThreadInfo, main_thread, &id);
}

static HRESULT on_frame(FunctionID function, uintptr_t address, FrameInfo frame, uint32_t size,
                        uint8_t *context, void *each_frame)
{
    ((void (*)(void))each_frame)();
    return S_OK;
}

void walk_main_thread(void (*each_frame)(void))
{
    CC_CALL(info, DoStackSnapshot, main_thread, (void *)on_frame, 0, each_frame, NULL, 0);
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    info = subject_query(runtime, &IID_ICorProfilerInfo12);
    on_callback("Initialize");
    return CC_CALL(info, SetEventMask2,
                   COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_EXCEPTIONS |
                       COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_ENABLE_REJIT |
                       COR_PRF_ENABLE_STACK_SNAPSHOT,
                   COR_PRF_HIGH_BASIC_GC >> 32);
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    if (!main_thread)
        CC_CALL(info, GetCurrentThreadID, &main_thread);
    first_module = first_module ? first_module : module;
    on_callback("ModuleLoadFinished");
    return to_unlock_last ? unlock_last(to_unlock_last) : S_OK;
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
