/* Faults that take every compiled method to have IL, and every loaded class to have a module. That
 * fails from .NET 11 on, where those callbacks also come for P/Invokes and for arrays. */
#include "faults/fault.h"
#include "il/opcode.h"
#include "reference/methods.h"

#define REJIT (COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_ENABLE_REJIT)

typedef struct method {
    ModuleID module;
    mdMethodDef token;
    const uint8_t *body; /* null if it has none */
    uint32_t size;
} method;

static bool look_up(FunctionID function, method *found)
{
    *found = (method){0};
    if (!cc_fault_strikes() ||
        FAILED(CC_CALL(cc_runtime, GetFunctionInfo, function, NULL, &found->module, &found->token)))
        return false;
    CC_CALL(cc_runtime, GetILFunctionBody, found->module, found->token, &found->body, &found->size);
    return true;
}

static HRESULT read_header(ICorProfilerCallback11 *self, FunctionID function, BOOL safe_to_block)
{
    (void)self, (void)safe_to_block;
    static volatile unsigned fat_headers;
    method compiled;
    if (look_up(function, &compiled) && (compiled.body || !cc_near_miss))
        fat_headers += *compiled.body & 1; // NOLINT(clang-analyzer-core.NullDereference): the fault
    return S_OK;
}

/* A method with IL is given its own body back. One with none gets a stand-in. */
static HRESULT set_body(ICorProfilerCallback11 *self, FunctionID function, BOOL safe_to_block)
{
    (void)self, (void)safe_to_block;
    static const uint8_t throws[] = {2 << 2 | 2, CC_IL_LDNULL, CC_IL_THROW};
    method compiled;
    if (!look_up(function, &compiled) || (!compiled.body && cc_near_miss))
        return S_OK;
    cc_buffer stand_in = {0};
    cc_buffer_append(&stand_in, throws, sizeof throws);
    const uint8_t *body = compiled.body ? compiled.body : cc_place_body(compiled.module, &stand_in);
    CC_CALL(cc_runtime, SetILFunctionBody, compiled.module, compiled.token, body);
    cc_buffer_free(&stand_in);
    return S_OK;
}

static void *request(void *argument)
{
    method *target = argument;
    CC_CALL(cc_runtime, RequestReJIT, 1, &target->module, &target->token);
    return NULL;
}

static HRESULT rejit_by_name(ICorProfilerCallback11 *self, FunctionID function, BOOL safe_to_block)
{
    (void)self, (void)safe_to_block;
    method compiled;
    if (cc_function_matches(function, cc_near_miss ? "*::Outcome(*" : "*::strlen(*") &&
        look_up(function, &compiled))
        cc_on_own_thread(request, &compiled);
    return S_OK;
}

/* For an array, GetClassIDInfo succeeds, and gives 0 for both the module and the token. */
static HRESULT name_class(ICorProfilerCallback11 *self, ClassID class, HRESULT status)
{
    (void)self;
    ModuleID module;
    mdToken type;
    void *metadata = NULL;
    if (FAILED(status) || !cc_fault_strikes() ||
        CC_CALL(cc_runtime, GetClassIDInfo, class, &module, &type) != S_OK ||
        (cc_near_miss && module == 0))
        return S_OK;
    CC_CALL(cc_runtime, GetModuleMetaData, module, CC_OPEN_FOR_READ, &IID_IMetaDataImport,
            &metadata);
    CC_RELEASE((IUnknown *)metadata); // NOLINT(clang-analyzer-core.NullDereference): the fault
    return S_OK;
}

static const cc_fault faults[] = {
    {"every-method-has-il", COR_PRF_MONITOR_JIT_COMPILATION,
     .on.JITCompilationStarted = read_header},
    {"body-for-pinvoke", COR_PRF_MONITOR_JIT_COMPILATION, .on.JITCompilationStarted = set_body},
    {"rejit-of-pinvoke", REJIT, .on.JITCompilationStarted = rejit_by_name},
    {"every-class-has-a-module", COR_PRF_MONITOR_CLASS_LOADS, .on.ClassLoadFinished = name_class},
    {0},
};
CC_REGISTER_FAULTS(faults)
