/* The rejit rules: which of a request's methods the runtime refuses, and how long its function
 * control may be used. api/refusals.api has the requests that fail as a whole. */
#include "layer/core/attachment.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"
#include "layer/rules/call/wording.h"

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
        cc_refuse_call(request,
                       (cc_finding){CC_RULE_rejit_control_expired, .culprit = (uintptr_t)control,
                                    .scope = (uintptr_t)self},
                       "%s was called after GetReJITParameters had returned",
                       cc_call_name(request));
}

static bool names_method(const cc_call *request, ModuleID module, mdMethodDef method)
{
    int modules = request->activity == CC_API_Info_RequestReJITWithInliners ? 2 : 1;
    for (size_t i = 0; i < cc_value_count(request, modules); i++) {
        if (cc_value_at(request, modules, i) == module &&
            ((const mdMethodDef *)request->arguments[modules + 1])[i] == method)
            return true;
    }
    return false;
}

static bool is_rejit_request(const cc_call *call)
{
    return call && (cc_method_of(call)->goal == CC_API_Info_RequestReJIT ||
                    call->activity == CC_API_Info_RequestRevert);
}

/* A request succeeds even if the runtime refuses its methods. It says so in a nested callback. */
static void check_error(cc_call *error)
{
    const cc_call *request = cc_this_thread()->innermost;
    mdMethodDef method = (mdMethodDef)error->arguments[1];
    HRESULT status = (HRESULT)error->arguments[3];
    if (!is_rejit_request(request) || !names_method(request, error->arguments[0], method) ||
        status == CORPROF_E_DATAINCOMPLETE) /* the module is being unloaded */
        return;
    /* A wrong table is a mistake in the code. The other causes come with the one method. */
    bool is_mistake = status == E_INVALIDARG && CC_TOKEN_TABLE(method) != CC_TABLE_METHOD;
    const char *cause = status == E_INVALIDARG ? "the module has no method definition of that token"
                        : status == CORPROF_E_MODULE_IS_DYNAMIC
                            ? "the methods of a dynamic module cannot be compiled again"
                            : "the runtime cannot compile this method again";
    cc_buffer name = {0};
    cc_append_failure(&name, status);
    cc_report((cc_finding){CC_RULE_rejit_refused, request, .detail = (uint32_t)status,
                           .harmless = !is_mistake, .excused = cc_subject_is_leaving()},
              "%s succeeded, but ReJITError gave %s for the token 0x%08x: %s",
              cc_call_name(request), cc_buffer_text(&name), method, cause);
    cc_buffer_free(&name);
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTEXT, check_control, CC_WHERE(may_be_on_control)},
    {CC_CHECK_CALLBACK, check_error, CC_ONLY(CC_ON_ReJITError)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
