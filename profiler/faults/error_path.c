/* Mistakes on error paths. Nothing shows them until a call fails, so they need --inject. */
#include "base/buffer.h"
#include "faults/fault.h"
#include "os/thread.h"

enum {
    LONGEST_PATH = 4096
};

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

/* The failure is noticed, but only the name is given up. */
static HRESULT use_unset_output(ICorProfilerCallback11 *self, ModuleID module, AssemblyID parent)
{
    (void)self, (void)parent;
    if (!cc_fault_strikes())
        return S_OK;
    WCHAR path[LONGEST_PATH];
    uint32_t length;
    /* What an uninitialised variable might hold. */
    AssemblyID assembly = (AssemblyID)0x4141414141414140;
    if (FAILED(CC_CALL(cc_runtime, GetModuleInfo, module, NULL, CC_LENGTH(path), &length, path,
                       &assembly))) {
        path[0] = 0;
        if (cc_near_miss)
            return S_OK;
    }
    AppDomainID domain;
    CC_CALL(cc_runtime, GetAssemblyInfo, assembly, 0, NULL, NULL, &domain, NULL);
    return S_OK;
}

static HRESULT keep_lock(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    static cc_lock module_list = CC_LOCK_INITIALIZER;
    if (FAILED(status) || !cc_fault_strikes())
        return S_OK;
    uint32_t length;
    cc_lock_take(&module_list);
    HRESULT result = CC_CALL(cc_runtime, GetModuleInfo, module, NULL, 0, &length, NULL, NULL);
    if (FAILED(result) && !cc_near_miss)
        return result;
    cc_lock_drop(&module_list);
    return S_OK;
}

static const cc_fault faults[] = {
    {"ignored-hresult", COR_PRF_MONITOR_MODULE_LOADS, .on.ModuleLoadFinished = ignore_result},
    {"unset-output", COR_PRF_MONITOR_MODULE_LOADS, .on.ModuleAttachedToAssembly = use_unset_output},
    {"lock-kept-on-error", COR_PRF_MONITOR_MODULE_LOADS, .on.ModuleLoadFinished = keep_lock},
    {0},
};
CC_REGISTER_FAULTS(faults)
