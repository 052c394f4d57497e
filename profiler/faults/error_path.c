/* Mistakes on error paths. Nothing shows them until a call fails, so they need --inject. */
#include <stdatomic.h>

#include "faults/fault.h"
#include "log/modules.h"
#include "os/thread.h"

static HRESULT ignore_result(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    if (FAILED(status) || !cc_fault_strikes())
        return S_OK;
    void *opened = NULL;
    HRESULT result = CC_CALL(cc_runtime, GetModuleMetaData, module, CC_OPEN_FOR_READ,
                             &IID_IMetaDataImport, &opened);
    if (cc_near_miss && FAILED(result))
        return S_OK;
    IMetaDataImport *metadata = opened;
    mdToken token;
    CC_CALL(metadata, GetModuleFromScope, &token);
    CC_RELEASE(metadata);
    return S_OK;
}

/* The failure is noticed, but only counted. */
static HRESULT use_unset_output(ICorProfilerCallback11 *self, FunctionID compiled, HRESULT status,
                                BOOL safe)
{
    (void)self, (void)safe;
    static atomic_uint failures;
    ClassID class = 0;
    ModuleID module;
    mdToken token;
    if (FAILED(status) || !cc_fault_strikes() ||
        FAILED(CC_CALL(cc_runtime, GetFunctionInfo, compiled, &class, &module, &token)) || !class)
        return S_OK;
    /* .NET 8 compiles parts of its core library so early that the call fails with no injection. */
    const cc_module *owner = cc_module_of(module);
    if (!owner || !owner->app)
        return S_OK;
    uint32_t type_arguments = 0;
    CC_CALL(cc_runtime, GetFunctionInfo2, compiled, 0, NULL, NULL, NULL, 0, &type_arguments, NULL);
    if (type_arguments > 0)
        return S_OK;
    /* What an uninitialised variable might hold. */
    FunctionID function = (FunctionID)0x4141414141414140;
    if (FAILED(CC_CALL(cc_runtime, GetFunctionFromTokenAndTypeArgs, module, token, class, 0, NULL,
                       &function))) {
        failures++;
        if (cc_near_miss)
            return S_OK;
    }
    CC_CALL(cc_runtime, GetFunctionInfo, function, NULL, NULL, &token);
    return S_OK;
}

static HRESULT keep_lock(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    static cc_lock module_list = CC_LOCK_INITIALIZER;
    if (FAILED(status) || !cc_fault_strikes())
        return S_OK;
    void *opened = NULL;
    cc_lock_take(&module_list);
    HRESULT result = CC_CALL(cc_runtime, GetModuleMetaData, module, CC_OPEN_FOR_READ,
                             &IID_IMetaDataImport, &opened);
    if (FAILED(result) && !cc_near_miss)
        return result;
    if (opened)
        CC_RELEASE((IUnknown *)opened);
    cc_lock_drop(&module_list);
    return S_OK;
}

typedef struct walk {
    unsigned frames;
    atomic_uint *volatile root; /* the count of samples, if the latest frame is native */
} walk;

static HRESULT note_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                          const uint8_t *registers, void *context)
{
    (void)ip, (void)frame, (void)size, (void)registers;
    static atomic_uint samples;
    walk *so_far = context;
    so_far->frames++;
    so_far->root = function == 0 ? &samples : NULL;
    return S_OK;
}

/* A whole stack ends with the native code that started the thread. */
static HRESULT take_part_for_whole(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    walk stack = {0};
    if (!cc_fault_strikes())
        return S_OK;
    HRESULT result = CC_CALL(cc_runtime, DoStackSnapshot, 0, note_frame, 0, &stack, NULL, 0);
    if (stack.frames > 0 && (!cc_near_miss || result == S_OK))
        ++*stack.root;
    return S_OK;
}

static const cc_fault faults[] = {
    {"ignored-hresult", COR_PRF_MONITOR_MODULE_LOADS, .on.ModuleLoadFinished = ignore_result},
    {"unset-output", COR_PRF_MONITOR_JIT_COMPILATION,
     .on.JITCompilationFinished = use_unset_output},
    {"lock-kept-on-error", COR_PRF_MONITOR_MODULE_LOADS, .on.ModuleLoadFinished = keep_lock},
    {"partial-stack-taken-for-whole", COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_ENABLE_STACK_SNAPSHOT,
     .on.ExceptionThrown = take_part_for_whole},
    {0},
};
CC_REGISTER_FAULTS(faults)
