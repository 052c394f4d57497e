/* The rejit rules: where a ReJIT is asked for, and how long its function control may be used. */
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"

#define ANY_REJIT_REQUEST                                                                          \
    CC_API_Info_RequestReJIT, CC_API_Info_RequestReJITWithInliners, CC_API_Info_RequestRevert

/* These run before, or apart from, any managed code, so the runtime holds none of its locks. */
static bool is_safe_place(const cc_call *callback)
{
    return callback->activity == CC_ON_Initialize ||
           callback->activity == CC_ON_InitializeForAttach ||
           callback->activity == CC_ON_ProfilerAttachComplete;
}

static bool may_be_on_control(cc_activity activity)
{
    return cc_methods[activity].interface == CC_WRAPPED_CONTROL || cc_is_reference_method(activity);
}

static void check_control(cc_call *request)
{
    const cc_facet *self = request->self;
    const cc_family *control = self->family;
    if (cc_kind_of(self) != CC_WRAPPED_CONTROL)
        return;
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

static void check_place(cc_call *request)
{
    cc_checked(CC_RULE_rejit_request_in_callback);
    const cc_call *callback = cc_current_callback();
    if (callback && !is_safe_place(callback))
        cc_report(
            (cc_finding){CC_RULE_rejit_request_in_callback, request, .detail = callback->activity},
            "%s was called inside %s", cc_call_name(request), cc_call_name(callback));
}

static void check_enabled(cc_call *request)
{
    cc_checked(CC_RULE_rejit_not_enabled);
    if (cc_result_of(request) == CORPROF_E_REJIT_NOT_ENABLED)
        cc_report((cc_finding){CC_RULE_rejit_not_enabled, .call = request},
                  "%s was called without COR_PRF_ENABLE_REJIT", cc_call_name(request));
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTEXT, check_control, CC_WHERE(may_be_on_control)},
    {CC_CHECK_CONTEXT, check_place, CC_ONLY(ANY_REJIT_REQUEST)},
    {CC_CHECK_RESULT, check_enabled, CC_ONLY(ANY_REJIT_REQUEST)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
