/* Each of these asks for a ReJIT of the first of the app's methods to be compiled. */
#include <stdatomic.h>

#include "faults/fault.h"
#include "log/describe.h"
#include "log/visit.h"
#include "reference/settings.h"

#define REJIT (COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_ENABLE_REJIT)

enum {
    DISABLE_INLINING = 1, /* for SetCodegenFlags */
    /* For RequestReJITWithInliners. */
    BLOCK_INLINING = 1,
    INLINING_CALLBACKS = 2,
};

static bool is_first_of_app(FunctionID function, COR_PRF_METHOD *out)
{
    static atomic_bool found;
    cc_description description = {0};
    bool of_app = !found && cc_describe(CC_ID_FUNCTION, function, &description) && description.app;
    cc_buffer_free(&description.name);
    ClassID class;
    return of_app && cc_info() &&
           SUCCEEDED(CC_CALL(cc_runtime, GetFunctionInfo, function, &class, &out->module,
                             &out->method)) &&
           !atomic_exchange(&found, true);
}

static void *request(void *argument)
{
    COR_PRF_METHOD *target = argument;
    CC_CALL(cc_runtime, RequestReJIT, 1, &target->module, &target->method);
    return NULL;
}

static HRESULT request_on_own_thread(ICorProfilerCallback11 *self, FunctionID function,
                                     HRESULT status, BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    COR_PRF_METHOD target;
    if (is_first_of_app(function, &target))
        cc_on_own_thread(request, &target);
    return S_OK;
}

static HRESULT request_in_callback(ICorProfilerCallback11 *self, FunctionID function,
                                   HRESULT status, BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    COR_PRF_METHOD target;
    if (!is_first_of_app(function, &target))
        return S_OK;
    cc_fault_fires();
    if (cc_near_miss)
        cc_on_own_thread(request, &target);
    else
        request(&target);
    return S_OK;
}

static void *request_with_inliners(void *argument)
{
    COR_PRF_METHOD *target = argument;
    cc_fault_fires();
    CC_CALL(cc_runtime, RequestReJITWithInliners,
            INLINING_CALLBACKS | (cc_near_miss ? BLOCK_INLINING : 0), 1, &target->module,
            &target->method);
    return NULL;
}

static HRESULT ask_only_for_callbacks(ICorProfilerCallback11 *self, FunctionID function,
                                      HRESULT status, BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    COR_PRF_METHOD target;
    if (is_first_of_app(function, &target))
        cc_on_own_thread(request_with_inliners, &target);
    return S_OK;
}

static HRESULT pass_row_as_token(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                                 BOOL safe_to_block)
{
    (void)self, (void)status, (void)safe_to_block;
    COR_PRF_METHOD target;
    if (!is_first_of_app(function, &target))
        return S_OK;
    cc_fault_fires();
    target.method = cc_near_miss ? target.method : CC_TOKEN_ROW(target.method);
    cc_on_own_thread(request, &target);
    return S_OK;
}

static bool forget_the_flag(void)
{
    cc_fault_fires();
    if (!cc_near_miss)
        cc_settings.mask &= ~COR_PRF_ENABLE_REJIT;
    return true;
}

static ICorProfilerFunctionControl *_Atomic kept_control;

static HRESULT keep_control(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                            ICorProfilerFunctionControl *control)
{
    (void)self, (void)module, (void)method;
    if (!cc_near_miss)
        kept_control = control;
    else if (cc_fault_strikes())
        CC_CALL(control, SetCodegenFlags, DISABLE_INLINING);
    return S_OK;
}

/* Waits for the FunctionID, which GetReJITParameters does not give. */
static HRESULT use_kept_control(ICorProfilerCallback11 *self, FunctionID function, ReJITID version,
                                BOOL safe_to_block)
{
    (void)self, (void)function, (void)version, (void)safe_to_block;
    ICorProfilerFunctionControl *control = atomic_exchange(&kept_control, NULL);
    if (control && cc_fault_strikes())
        CC_CALL(control, SetCodegenFlags, DISABLE_INLINING);
    return S_OK;
}

static HRESULT release_control(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                               ICorProfilerFunctionControl *control)
{
    (void)self, (void)module, (void)method;
    cc_fault_fires();
    if (cc_near_miss)
        control->vtbl->AddRef(control);
    CC_RELEASE(control);
    return S_OK;
}

static HRESULT return_last_result(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                                  ICorProfilerFunctionControl *control)
{
    (void)self, (void)module, (void)method;
    if (cc_fault_strikes())
        CC_CALL(control, SetCodegenFlags, DISABLE_INLINING);
    return cc_near_miss ? S_OK : E_FAIL;
}

static const cc_fault faults[] = {
    {"rejit-parameters-fail", REJIT, .on.JITCompilationFinished = request_on_own_thread,
     .on.GetReJITParameters = return_last_result},
    {"keep-function-control", REJIT, .on.JITCompilationFinished = request_on_own_thread,
     .on.GetReJITParameters = keep_control, .on.ReJITCompilationStarted = use_kept_control},
    {"release-function-control", REJIT, .on.JITCompilationFinished = request_on_own_thread,
     .on.GetReJITParameters = release_control},
    {"rejit-in-callback", REJIT, .on.JITCompilationFinished = request_in_callback},
    {"rejit-not-enabled", REJIT, .install = forget_the_flag,
     .on.JITCompilationFinished = request_on_own_thread},
    {"rejit-without-blocking-inlining", REJIT, .on.JITCompilationFinished = ask_only_for_callbacks},
    {"rejit-row-as-token", REJIT, .on.JITCompilationFinished = pass_row_as_token},
    {0},
};
CC_REGISTER_FAULTS(faults)
