/* Calls with an argument that the runtime cannot use. */
#include "base/buffer.h"
#include "faults/fault.h"
#include "log/visit.h"

static HRESULT omit_output(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    ClassID class;
    mdToken type;
    if (!cc_fault_strikes())
        return S_OK;
    if (!cc_near_miss)
        CC_CALL(cc_runtime, GetObjectGeneration, exception, NULL);
    else if (SUCCEEDED(CC_CALL(cc_runtime, GetClassFromObject, exception, &class)))
        CC_CALL(cc_runtime, GetClassIDInfo, class, NULL, &type);
    return S_OK;
}

static HRESULT ignore_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                            const uint8_t *registers, void *context)
{
    (void)function, (void)ip, (void)frame, (void)size, (void)registers, (void)context;
    return S_OK;
}

/* Only wants to know whether the stack can be walked. */
static HRESULT omit_callback(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    if (cc_fault_strikes())
        CC_CALL(cc_runtime, DoStackSnapshot, 0, cc_near_miss ? ignore_frame : NULL, 0, NULL, NULL,
                0);
    return S_OK;
}

static HRESULT assume_a_class(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                              BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    ClassID class;
    ModuleID module;
    mdToken token;
    if (!cc_info() ||
        FAILED(CC_CALL(cc_runtime, GetFunctionInfo, function, &class, &module, &token)))
        return S_OK;
    if (!class)
        cc_fault_fires();
    if (class || !cc_near_miss)
        CC_CALL(cc_runtime, GetClassIDInfo, class, &module, &token);
    return S_OK;
}

/* As a binding in another language may declare it. Windows x64 passes a GUID by address anyway. */
typedef HRESULT metadata_by_value(ICorProfilerInfo13 *, ModuleID, uint32_t, GUID, void **);

static HRESULT pass_guid_by_value(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    if (FAILED(status) || !cc_fault_strikes())
        return S_OK;
    void (*volatile slot)(void) = (void (*)(void))cc_runtime->vtbl->GetModuleMetaData;
    GUID iid = IID_IMetaDataImport;
    void *metadata = NULL;
    HRESULT result =
        cc_near_miss
            ? CC_CALL(cc_runtime, GetModuleMetaData, module, CC_OPEN_FOR_READ, &iid, &metadata)
            : ((metadata_by_value *)slot)(cc_runtime, module, CC_OPEN_FOR_READ, iid, &metadata);
    if (result == S_OK && metadata)
        CC_RELEASE((IUnknown *)metadata);
    return S_OK;
}

/* A string constant serves as the buffer, so that there is a name even if the call fails. */
static HRESULT write_to_constant(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    static const WCHAR unknown[512] = u"unknown";
    WCHAR copy[CC_LENGTH(unknown)];
    memcpy(copy, unknown, sizeof copy);
    const uint8_t *base;
    uint32_t length;
    AssemblyID assembly;
    if (SUCCEEDED(status) && cc_fault_strikes())
        CC_CALL(cc_runtime, GetModuleInfo, module, &base, CC_LENGTH(unknown), &length,
                cc_near_miss ? copy : (WCHAR *)unknown, &assembly);
    return S_OK;
}

static const cc_fault faults[] = {
    {"null-output", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = omit_output},
    {"null-snapshot-callback", COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_ENABLE_STACK_SNAPSHOT,
     .on.ExceptionThrown = omit_callback},
    {"null-class-of-shared-code", COR_PRF_MONITOR_JIT_COMPILATION,
     .on.JITCompilationFinished = assume_a_class},
    {"guid-by-value", .on.ModuleLoadFinished = pass_guid_by_value},
    {"read-only-output", .on.ModuleLoadFinished = write_to_constant},
    {0},
};
CC_REGISTER_FAULTS(faults)
