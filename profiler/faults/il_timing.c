/* Sound rewrites that come too often, too late, or for code that will not be compiled. */
#include <stdatomic.h>
#include <stdlib.h>

#include "faults/fault.h"
#include "log/symbols.h"
#include "reference/methods.h"
#include "reference/probes.h"
#include "reference/rewrite.h"

/* Takes whatever body the method has now for the original. */
static void add_probes_again(const cc_definition *method)
{
    const uint8_t *body;
    uint32_t size;
    cc_probe_site *site = calloc(1, sizeof *site);
    cc_probed_body made = {0};
    if (site)
        site->method = cc_symbol_for(&method->description);
    if (site &&
        SUCCEEDED(
            CC_CALL(cc_runtime, GetILFunctionBody, method->module, method->token, &body, &size)) &&
        cc_make_probed_body(method->module, body, size, site, &made))
        CC_CALL(cc_runtime, SetILFunctionBody, method->module, method->token,
                cc_place_body(method->module, &made.bytes));
    else
        free(site);
    cc_probed_body_free(&made);
}

static bool is_compiled_again(FunctionID function)
{
    static atomic_uint compilations;
    bool again = cc_rewrite_wants(function) && compilations++ > 0;
    if (again)
        cc_fault_fires();
    return again;
}

static HRESULT rewrite_every_time(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    cc_definition method = {0};
    if (is_compiled_again(function) && !cc_near_miss && cc_find_definition(function, &method))
        add_probes_again(&method);
    else
        cc_rewrite(function);
    cc_buffer_free(&method.description.name);
    return S_OK;
}

static HRESULT rewrite_second_time(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    if (is_compiled_again(function) || cc_near_miss)
        cc_rewrite(function);
    return S_OK;
}

static HRESULT rewrite_two_times(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    cc_definition method = {0};
    cc_rewrite(function);
    if (cc_rewrite_wants(function) && cc_fault_strikes() && !cc_near_miss &&
        cc_find_definition(function, &method))
        add_probes_again(&method);
    cc_buffer_free(&method.description.name);
    return S_OK;
}

static _Atomic FunctionID inlined;

static HRESULT allow_inlining(ICorProfilerCallback11 *self, FunctionID caller, FunctionID callee,
                              BOOL *should_inline)
{
    (void)self, (void)caller;
    if (cc_rewrite_wants(callee) && cc_fault_strikes()) {
        *should_inline = !cc_near_miss;
        inlined = callee;
    }
    return S_OK;
}

static HRESULT rewrite_inlined(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                               BOOL safe)
{
    (void)self, (void)function, (void)status, (void)safe;
    FunctionID callee = atomic_exchange(&inlined, 0);
    if (callee)
        cc_rewrite(callee);
    return S_OK;
}

static HRESULT accept_precompiled(ICorProfilerCallback11 *self, FunctionID function,
                                  BOOL *use_cached)
{
    (void)self;
    if (cc_rewrite_wants(function) && cc_fault_strikes()) {
        cc_rewrite(function);
        *use_cached = !cc_near_miss;
    }
    return S_OK;
}

static const cc_fault faults[] = {
    {"rewrite-at-tier-up", .on.JITCompilationStarted = rewrite_every_time},
    {"rewrite-each-instantiation", .on.JITCompilationStarted = rewrite_every_time},
    {"rewrite-thunk-and-body", .on.JITCompilationStarted = rewrite_every_time},
    {"rewrite-in-mid-loop", .on.JITCompilationStarted = rewrite_every_time},
    {"rewrite-for-each-match", .on.JITCompilationStarted = rewrite_two_times},
    {"rewrite-when-hot", .on.JITCompilationStarted = rewrite_second_time},
    {"rewrite-inlined-method",
     .on = {.JITInlining = allow_inlining, .JITCompilationFinished = rewrite_inlined}},
    {"rewrite-precompiled-method", .on.JITCachedFunctionSearchStarted = accept_precompiled},
    {0},
};
CC_REGISTER_FAULTS(faults)
