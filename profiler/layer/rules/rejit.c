#include "layer/rules/rejit.h"

#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"

static bool asks_for_rejit(const cc_call *request)
{
    return request->activity == CC_API_Info_RequestReJIT ||
           request->activity == CC_API_Info_RequestReJITWithInliners ||
           request->activity == CC_API_Info_RequestRevert;
}

/* These run before, or apart from, any managed code, so the runtime holds none of its locks. */
static bool is_safe_place(const cc_call *callback)
{
    return callback->activity == CC_ON_Initialize ||
           callback->activity == CC_ON_InitializeForAttach ||
           callback->activity == CC_ON_ProfilerAttachComplete;
}

static void check_control(cc_call *request, const cc_family *control)
{
    /* A reference keeps the object, though it does not make the runtime look at it again. */
    if (cc_is_reference_call(request) &&
        (control->references > 0 || request->activity == CC_API_IUnknown_Release))
        return;
    cc_checked(CC_RULE_rejit_control_expired);
    if (control->expired)
        cc_refuse_call(request, (cc_finding){.rule = CC_RULE_rejit_control_expired},
                       "%s was called after GetReJITParameters had returned",
                       cc_call_name(request));
}

void cc_check_rejit_request(cc_call *request)
{
    const cc_facet *self = request->self;
    if (cc_kind_of(self) == CC_WRAPPED_CONTROL)
        check_control(request, self->family);
    if (!asks_for_rejit(request))
        return;
    cc_checked(CC_RULE_rejit_request_in_callback);
    const cc_call *callback = cc_current_callback();
    if (callback && !is_safe_place(callback))
        cc_report(
            (cc_finding){CC_RULE_rejit_request_in_callback, request, .detail = callback->activity},
            "%s was called inside %s", cc_call_name(request), cc_call_name(callback));
}

void cc_check_rejit_result(const cc_call *request)
{
    if (!asks_for_rejit(request))
        return;
    cc_checked(CC_RULE_rejit_not_enabled);
    if (cc_result_of(request) == CORPROF_E_REJIT_NOT_ENABLED)
        cc_report((cc_finding){CC_RULE_rejit_not_enabled, .call = request},
                  "%s was called without COR_PRF_ENABLE_REJIT", cc_call_name(request));
}
