/* IDs that are not yet good, or are not what the method takes. */
#include <stdatomic.h>

#include "faults/fault.h"
#include "log/visit.h"

static HRESULT ask_about_module(ModuleID module)
{
    const uint8_t *base;
    uint32_t length;
    AssemblyID assembly;
    if (cc_fault_strikes())
        CC_CALL(cc_runtime, GetModuleInfo, module, &base, 0, &length, NULL, &assembly);
    return S_OK;
}

static HRESULT ask_about_class(ClassID class)
{
    ModuleID module;
    mdToken type;
    if (cc_fault_strikes())
        CC_CALL(cc_runtime, GetClassIDInfo, class, &module, &type);
    return S_OK;
}

static HRESULT module_loading(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self;
    return cc_near_miss ? S_OK : ask_about_module(module);
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    return cc_near_miss && SUCCEEDED(status) ? ask_about_module(module) : S_OK;
}

static HRESULT apply_while_loading(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self;
    if (!cc_near_miss && cc_fault_strikes())
        CC_CALL(cc_runtime, ApplyMetaData, module);
    return S_OK;
}

static HRESULT apply_when_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    static atomic_uint modules;
    if (modules++ > 0 && cc_near_miss && SUCCEEDED(status) && cc_fault_strikes())
        CC_CALL(cc_runtime, ApplyMetaData, module);
    return S_OK;
}

static HRESULT class_loading(ICorProfilerCallback11 *self, ClassID class)
{
    (void)self;
    return cc_near_miss ? S_OK : ask_about_class(class);
}

static HRESULT class_loaded(ICorProfilerCallback11 *self, ClassID class, HRESULT status)
{
    (void)self;
    return cc_near_miss && SUCCEEDED(status) ? ask_about_class(class) : S_OK;
}

static HRESULT keep_in_32_bits(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    uint32_t low = (uint32_t)module, high = (uint32_t)(module >> 32);
    return FAILED(status) ? S_OK
                          : ask_about_module(cc_near_miss ? (ModuleID)high << 32 | low : low);
}

typedef struct function_info {
    ClassID class;
    ModuleID module;
    mdToken method;
} function_info;

/* False for shared generic code too, which has no one class. */
static bool look_up(FunctionID function, function_info *out)
{
    return cc_info() &&
           SUCCEEDED(CC_CALL(cc_runtime, GetFunctionInfo, function, &out->class, &out->module,
                             &out->method)) &&
           out->class;
}

static HRESULT swap_class_and_module(ICorProfilerCallback11 *self, FunctionID function,
                                     HRESULT status, BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    function_info found;
    return look_up(function, &found) ? ask_about_module(cc_near_miss ? found.module : found.class)
                                     : S_OK;
}

static HRESULT pass_token(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                          BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    function_info found;
    ModuleID module;
    mdToken type;
    ClassID parent;
    uint32_t count;
    if (!look_up(function, &found) ||
        FAILED(CC_CALL(cc_runtime, GetClassIDInfo2, found.class, &module, &type, &parent, 0, &count,
                       NULL)) ||
        !parent)
        return S_OK;
    /* Without MONITOR_CLASS_LOADS no callback has named the parent, but it is a good ID. */
    return ask_about_class(cc_near_miss ? parent : type);
}

static const cc_fault faults[] = {
    {"use-loading-module", .on.ModuleLoadStarted = module_loading,
     .on.ModuleLoadFinished = module_loaded},
    {"use-loading-class", COR_PRF_MONITOR_CLASS_LOADS, .on.ClassLoadStarted = class_loading,
     .on.ClassLoadFinished = class_loaded},
    {"apply-metadata-while-loading", .on.ModuleLoadStarted = apply_while_loading,
     .on.ModuleLoadFinished = apply_when_loaded},
    {"class-as-module", COR_PRF_MONITOR_JIT_COMPILATION,
     .on.JITCompilationFinished = swap_class_and_module},
    {"truncate-id", .on.ModuleLoadFinished = keep_in_32_bits},
    {"token-as-id", COR_PRF_MONITOR_JIT_COMPILATION, .on.JITCompilationFinished = pass_token},
    {0},
};
CC_REGISTER_FAULTS(faults)
