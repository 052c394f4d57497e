/* Calls that the runtime refuses, whose results the profiler does not look at. */
#include "faults/fault.h"
#include "log/visit.h"
#include "reference/attach.h"
#include "reference/settings.h"

enum {
    OPEN_READ_ONLY = 0x10,
    OPEN_WITHOUT_TRANSFORM = 0x1000,
    WEAK_HANDLE = 1,
};

__attribute__((noinline)) static void *collect(void *result)
{
    *(HRESULT *)result = cc_runtime->vtbl->ForceGC(cc_runtime);
    return NULL;
}

static void collect_on_own_thread(void)
{
    HRESULT result;
    cc_on_own_thread(collect, &result);
}

/* The app's thread waits in preemptive mode in this callback, so a collection can run. */
static HRESULT collect_here(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    HRESULT result;
    if (!cc_fault_strikes())
        return S_OK;
    if (cc_near_miss)
        collect_on_own_thread();
    else
        collect(&result);
    return S_OK;
}

static HRESULT collect_here_first(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    HRESULT result = E_FAIL;
    if (!cc_fault_strikes())
        return S_OK;
    if (!cc_near_miss)
        collect(&result);
    if (FAILED(result))
        collect_on_own_thread();
    return S_OK;
}

static HRESULT collect_at_start(void)
{
    HRESULT result;
    cc_fault_fires();
    collect(&result);
    return S_OK;
}

static HRESULT collect_again(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    if (cc_near_miss && cc_info())
        collect_on_own_thread();
    return S_OK;
}

static bool leave_out(COR_PRF_MONITOR flags, COR_PRF_MONITOR in_near_miss)
{
    cc_settings.mask = (cc_settings.mask & ~flags) | (cc_near_miss ? in_near_miss : 0);
    return true;
}

static bool without_snapshots(void)
{
    return leave_out(COR_PRF_ENABLE_STACK_SNAPSHOT, COR_PRF_ENABLE_STACK_SNAPSHOT);
}

static bool without_collections(void)
{
    return leave_out(COR_PRF_MONITOR_GC | COR_PRF_HIGH_BASIC_GC, COR_PRF_HIGH_BASIC_GC);
}

static HRESULT ignore_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                            const uint8_t *registers, void *context)
{
    (void)function, (void)ip, (void)frame, (void)size, (void)registers, (void)context;
    return S_OK;
}

static HRESULT walk_own_stack(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    if (cc_fault_strikes())
        CC_CALL(cc_runtime, DoStackSnapshot, 0, ignore_frame, 0, NULL, NULL, 0);
    return S_OK;
}

static void *sample(void *thread)
{
    bool suspended = cc_near_miss && SUCCEEDED(cc_runtime->vtbl->SuspendRuntime(cc_runtime));
    if (suspended || !cc_near_miss) {
        cc_fault_fires();
        CC_CALL(cc_runtime, DoStackSnapshot, *(ThreadID *)thread, ignore_frame, 0, NULL, NULL, 0);
    }
    if (suspended)
        cc_runtime->vtbl->ResumeRuntime(cc_runtime);
    return NULL;
}

static HRESULT sample_at_catcher(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    ThreadID thread;
    if (cc_info() && SUCCEEDED(CC_CALL(cc_runtime, GetCurrentThreadID, &thread)))
        cc_on_own_thread(sample, &thread);
    return S_OK;
}

static bool without_reference_hooks(void)
{
    return leave_out(COR_PRF_MONITOR_ENTERLEAVE | COR_PRF_ENABLE_FUNCTION_ARGS |
                         COR_PRF_ENABLE_FUNCTION_RETVAL | COR_PRF_ENABLE_FRAME_INFO,
                     0);
}

static void measure_arguments(uintptr_t function, HookInfo hook)
{
    FrameInfo frame;
    uint32_t size = 0;
    cc_fault_fires();
    CC_CALL(cc_runtime, GetFunctionEnter3Info, function, hook, &frame, &size, NULL);
}

static HRESULT hook_for_results(void)
{
    uint32_t low, high;
    COR_PRF_MONITOR added = COR_PRF_MONITOR_ENTERLEAVE | COR_PRF_ENABLE_FUNCTION_RETVAL |
                            (cc_near_miss ? COR_PRF_ENABLE_FUNCTION_ARGS : 0);
    if (FAILED(CC_CALL(cc_runtime, GetEventMask2, &low, &high)) ||
        FAILED(CC_CALL(cc_runtime, SetEventMask2, low | (uint32_t)added, high)))
        return E_FAIL;
    return CC_CALL(cc_runtime, SetEnterLeaveFunctionHooks3WithInfo, measure_arguments, NULL, NULL);
}

static HRESULT measure_heap(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    uint32_t count;
    if (cc_fault_strikes())
        CC_CALL(cc_runtime, GetGenerationBounds, 0, &count, NULL);
    return S_OK;
}

static HRESULT open_read_only(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    void *metadata;
    if (SUCCEEDED(status) && cc_fault_strikes() &&
        SUCCEEDED(CC_CALL(cc_runtime, GetModuleMetaData, module,
                          cc_near_miss ? OPEN_WITHOUT_TRANSFORM : OPEN_READ_ONLY,
                          &IID_IMetaDataImport, &metadata)))
        CC_RELEASE((IUnknown *)metadata);
    return S_OK;
}

static HRESULT track_exception(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    ObjectHandleID handle;
    if (cc_fault_strikes() && SUCCEEDED(CC_CALL(cc_runtime, CreateHandle, exception,
                                                cc_near_miss ? WEAK_HANDLE : 0, &handle)))
        CC_CALL(cc_runtime, DestroyHandle, handle);
    return S_OK;
}

static HRESULT recompile(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                         BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    uint32_t count;
    if (!cc_fault_strikes())
        return S_OK;
    if (cc_near_miss)
        CC_CALL(cc_runtime, GetReJITIDs, function, 0, &count, NULL);
    else
        CC_CALL(cc_runtime, SetFunctionReJIT, function);
    return S_OK;
}

static HRESULT read_first_string(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    void *found;
    if (FAILED(status) || !cc_fault_strikes() ||
        FAILED(CC_CALL(cc_runtime, GetModuleMetaData, module, CC_OPEN_FOR_READ,
                       &IID_IMetaDataImport, &found)))
        return S_OK;
    IMetaDataImport *metadata = found;
    void *cursor = NULL;
    mdToken first = CC_TOKEN(CC_TABLE_STRING, 0);
    uint32_t count, length;
    if (!cc_near_miss || CC_CALL(metadata, EnumUserStrings, &cursor, &first, 1, &count) == S_OK)
        CC_CALL(metadata, GetUserString, first, NULL, 0, &length);
    CC_CALL(metadata, CloseEnum, cursor);
    CC_RELEASE(metadata);
    return S_OK;
}

static void report_mask(void)
{
    uint32_t low, high;
    cc_fault_fires();
    CC_CALL(cc_runtime, GetEventMask2, &low, &high);
}

static HRESULT report_in_time(void)
{
    if (cc_near_miss)
        report_mask();
    return S_OK;
}

static HRESULT report_when_detached(ICorProfilerCallback11 *self)
{
    if (!cc_near_miss)
        report_mask();
    return cc_detach_succeeded(self);
}

static const cc_fault faults[] = {
    {"collect-in-callback", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionSearchCatcherFound = collect_here},
    {"collect-in-callback-first", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionSearchCatcherFound = collect_here_first},
    {"snapshot-without-flag", COR_PRF_MONITOR_EXCEPTIONS, .install = without_snapshots,
     .on.ExceptionThrown = walk_own_stack},
    {"arguments-without-flag", .install = without_reference_hooks, .finish = hook_for_results},
    {"bounds-without-gc-events", COR_PRF_MONITOR_EXCEPTIONS, .install = without_collections,
     .on.ExceptionThrown = measure_heap},
    {"snapshot-without-suspension", COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_ENABLE_STACK_SNAPSHOT,
     .on.ExceptionSearchCatcherFound = sample_at_catcher},
    {"read-only-metadata-flag", .on.ModuleLoadFinished = open_read_only},
    {"handle-of-kind-zero", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = track_exception},
    {"set-function-rejit", COR_PRF_MONITOR_JIT_COMPILATION, .on.JITCompilationFinished = recompile},
    {"collect-in-initialize", COR_PRF_MONITOR_EXCEPTIONS, .finish = collect_at_start,
     .on.ExceptionSearchCatcherFound = collect_again},
    {"call-in-detach-succeeded", .finish = report_in_time,
     .on.ProfilerDetachSucceeded = report_when_detached},
    {"string-at-offset-zero", .on.ModuleLoadFinished = read_first_string},
    {0},
};
CC_REGISTER_FAULTS(faults)
