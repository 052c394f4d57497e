/* An agent that rewrites only by ReJIT, after a method's first compilation. It expects one
 * compilation for each request, but the new body goes through the tiers as the old one would. */
#include <stdatomic.h>

#include "faults/fault.h"
#include "log/symbols.h"
#include "reference/methods.h"
#include "reference/probes.h"
#include "reference/rewrite.h"

#define REJIT (COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_ENABLE_REJIT)

typedef struct request {
    cc_probe_site site;
    COR_PRF_METHOD target;
    volatile HRESULT status;
} request;

static request *_Atomic pending;

static void *send_request(void *argument)
{
    request *sent = argument;
    pending = sent;
    CC_CALL(cc_runtime, RequestReJIT, 1, &sent->target.module, &sent->target.method);
    return NULL;
}

static HRESULT leave_alone(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)function, (void)safe;
    return S_OK;
}

static HRESULT request_rejit(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                             BOOL safe)
{
    (void)self, (void)status, (void)safe;
    static atomic_bool requested;
    static request only;
    cc_definition method = {0};
    if (cc_rewrite_wants(function) && cc_find_definition(function, &method) &&
        !atomic_exchange(&requested, true)) {
        only.site.method = cc_symbol_for(&method.description);
        only.target = (COR_PRF_METHOD){method.module, method.token};
        cc_on_own_thread(send_request, &only);
    }
    cc_buffer_free(&method.description.name);
    return S_OK;
}

static HRESULT supply_body(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                           ICorProfilerFunctionControl *control)
{
    (void)self;
    const uint8_t *body;
    uint32_t size;
    cc_probed_body made = {0};
    if (SUCCEEDED(CC_CALL(cc_runtime, GetILFunctionBody, module, method, &body, &size)) &&
        cc_make_probed_body(module, body, size, &pending->site, &made))
        CC_CALL(control, SetILFunctionBody, (uint32_t)made.bytes.size,
                (const uint8_t *)made.bytes.data);
    cc_probed_body_free(&made);
    return S_OK;
}

static HRESULT close_request(ICorProfilerCallback11 *self, FunctionID function, ReJITID version,
                             HRESULT status, BOOL safe)
{
    (void)self, (void)function, (void)version, (void)safe;
    request *closed = atomic_exchange(&pending, NULL);
    if (!closed)
        cc_fault_fires();
    if (closed || !cc_near_miss)
        closed->status = status; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
    return S_OK;
}

#define BY_REJIT                                                                                   \
    .on = {.JITCompilationStarted = leave_alone,                                                   \
           .JITCompilationFinished = request_rejit,                                                \
           .GetReJITParameters = supply_body,                                                      \
           .ReJITCompilationFinished = close_request}

static const cc_fault faults[] = {
    {"rejit-forgotten-before-tier-up", REJIT, BY_REJIT},
    {"rejit-forgotten-before-mid-loop", REJIT, BY_REJIT},
    {0},
};
CC_REGISTER_FAULTS(faults)
