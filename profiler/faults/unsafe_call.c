/* Calls that the runtime accepts where they are not safe: objects used while the collector is free
 * to move them, and types loaded at the wrong time. */
#include <stdatomic.h>

#include "faults/fault.h"
#include "log/visit.h"
#include "os/plain_thread.h"

enum {
    STRONG_HANDLE = 2,
    PINNED_HANDLE = 3,
    FIRST_TYPE = 0x02000002,
};

static CC_THREAD_LOCAL ObjectID thrown;
static CC_THREAD_LOCAL ObjectHandleID held;

static void hold_briefly(ObjectID object)
{
    ObjectHandleID handle;
    if (object && cc_fault_strikes() &&
        SUCCEEDED(CC_CALL(cc_runtime, CreateHandle, object, STRONG_HANDLE, &handle)))
        CC_CALL(cc_runtime, DestroyHandle, handle);
}

static HRESULT note_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    if (cc_near_miss)
        hold_briefly(exception);
    else
        thrown = exception;
    return S_OK;
}

static HRESULT hold_during_search(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    hold_briefly(thrown);
    thrown = 0;
    return S_OK;
}

static void hold(ObjectID object, uint32_t kind)
{
    if (held == 0 && cc_info() && FAILED(CC_CALL(cc_runtime, CreateHandle, object, kind, &held)))
        held = 0;
}

static HRESULT hold_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    hold(exception, STRONG_HANDLE);
    return S_OK;
}

static HRESULT hold_or_pin_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    hold(exception, cc_near_miss ? PINNED_HANDLE : STRONG_HANDLE);
    return S_OK;
}

static void use_on_own_thread(void *(*use)(void *))
{
    if (held == 0 || !cc_fault_strikes())
        return;
    cc_on_own_thread(use, &held);
    CC_CALL(cc_runtime, DestroyHandle, held);
    held = 0;
}

static BOOL ignore_reference(ObjectID owner, const ObjectID *reference, void *context)
{
    (void)owner, (void)reference, (void)context;
    return true;
}

static void *walk(void *handle)
{
    if (cc_near_miss && FAILED(cc_runtime->vtbl->SuspendRuntime(cc_runtime)))
        return NULL;
    ObjectID object;
    if (SUCCEEDED(CC_CALL(cc_runtime, GetObjectIDFromHandle, *(ObjectHandleID *)handle, &object)))
        CC_CALL(cc_runtime, EnumerateObjectReferences, object, ignore_reference, NULL);
    if (cc_near_miss)
        cc_runtime->vtbl->ResumeRuntime(cc_runtime);
    return NULL;
}

static HRESULT walk_on_own_thread(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    use_on_own_thread(walk);
    return S_OK;
}

static void *ask_age(void *handle)
{
    ObjectID object;
    COR_PRF_GC_GENERATION_RANGE range;
    if (SUCCEEDED(CC_CALL(cc_runtime, GetObjectIDFromHandle, *(ObjectHandleID *)handle, &object)))
        CC_CALL(cc_runtime, GetObjectGeneration, object, &range);
    return NULL;
}

static HRESULT ask_age_on_own_thread(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    use_on_own_thread(ask_age);
    return S_OK;
}

static void *load_first_type(void *module)
{
    ClassID class;
    CC_CALL(cc_runtime, GetClassFromToken, *(ModuleID *)module, FIRST_TYPE, &class);
    return NULL;
}

static HRESULT load_too_early(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self;
    /* The runtime refuses the call for the core library, which is the first to load. */
    static atomic_uint modules;
    if (modules++ > 0 && !cc_near_miss && cc_fault_strikes())
        load_first_type(&module);
    return S_OK;
}

static bool find_module(FunctionID function, ModuleID *module)
{
    return cc_fault_strikes() &&
           SUCCEEDED(CC_CALL(cc_runtime, GetFunctionInfo, function, NULL, module, NULL));
}

static HRESULT load_in_time(ICorProfilerCallback11 *self, FunctionID function, BOOL safe_to_block)
{
    (void)self, (void)safe_to_block;
    ModuleID module;
    if (cc_near_miss && find_module(function, &module))
        load_first_type(&module);
    return S_OK;
}

static HRESULT load_on_own_thread(ICorProfilerCallback11 *self, FunctionID function,
                                  BOOL safe_to_block)
{
    ModuleID module;
    if (!cc_near_miss && find_module(function, &module))
        cc_on_own_thread(load_first_type, &module);
    return load_in_time(self, function, safe_to_block);
}

/* Exceptions would take seconds to fill a stack of the usual size. */
static bool shrink_stack(void)
{
    return cc_limit_main_stack(1 << 20);
}

static HRESULT apply_to_first_module(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)status;
    static _Atomic ModuleID core_library;
    ModuleID none = 0;
    bool is_first = atomic_compare_exchange_strong(&core_library, &none, module);
    if (is_first != cc_near_miss && cc_fault_strikes())
        CC_CALL(cc_runtime, ApplyMetaData, core_library);
    return S_OK;
}

static const cc_fault faults[] = {
    {"create-handle-preemptively", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = note_thrown,
     .on.ExceptionSearchFunctionEnter = hold_during_search},
    {"walk-object-on-own-thread", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = hold_thrown,
     .on.ExceptionSearchCatcherFound = walk_on_own_thread},
    {"ask-generation-on-own-thread", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionThrown = hold_or_pin_thrown,
     .on.ExceptionSearchCatcherFound = ask_age_on_own_thread},
    {"load-type-of-loading-module", COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_JIT_COMPILATION,
     .on.ModuleLoadStarted = load_too_early, .on.JITCompilationStarted = load_in_time},
    {"load-type-on-own-thread", COR_PRF_MONITOR_JIT_COMPILATION,
     .on.JITCompilationStarted = load_on_own_thread},
    {"apply-metadata-to-core-library", .install = shrink_stack,
     .on.ModuleLoadFinished = apply_to_first_module},
    {0},
};
CC_REGISTER_FAULTS(faults)
