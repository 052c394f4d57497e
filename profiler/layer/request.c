#include "layer/request.h"

#include "layer/functions.h"
#include "layer/hooks.h"
#include "layer/lives.h"
#include "layer/mask.h"
#include "layer/rules/arguments.h"
#include "layer/rules/com.h"
#include "layer/rules/context.h"
#include "layer/rules/id.h"
#include "layer/rules/life.h"
#include "layer/rules/rejit.h"
#include "layer/settings.h"
#include "layer/thread.h"
#include "layer/wrapper.h"
#include "log/events.h"

/* In this order, since each reads what the ones before it have found to be readable. */
static void (*const checks[])(cc_call *) = {
    cc_check_pointers,      cc_check_rejit_request, cc_check_reference,
    cc_check_not_shut_down, cc_check_ids,           cc_check_resumption,
};

bool cc_request_begin(cc_call *request)
{
    request->target = ((cc_facet *)request->self)->real;
    cc_visit visit;
    request->chained = cc_work_begin(&visit);
    if (request->chained) {
        for (size_t i = 0; i < CC_LENGTH(checks) && !request->withheld; i++)
            checks[i](request);
        if (!request->withheld) {
            cc_lives_note_deaths(request);
            cc_hooks_substitute(request);
            cc_functions_substitute(request);
        }
        cc_work_end(visit);
        cc_call_push(request);
    }
    if (request->withheld)
        return false;
    cc_unwrap_arguments(request);
    return !cc_mask_answer(request);
}

static void log_new_body(const cc_call *request)
{
    /* The control does not say which method it is for; the callback that lent it does. */
    const cc_call *names = request;
    if (request->activity == CC_API_FunctionControl_SetILFunctionBody)
        names = cc_current_callback();
    else if (request->activity != CC_API_Info_SetILFunctionBody)
        return;
    if (FAILED(cc_result_of(request)) || !names ||
        (names != request && names->activity != CC_ON_GetReJITParameters))
        return;
    cc_description method = {0};
    if (cc_describe_method(names->arguments[0], (mdMethodDef)names->arguments[1], &method))
        cc_log_ILReplaced(cc_symbol_for(&method));
    cc_buffer_free(&method.name);
}

void cc_request_end(cc_call *request)
{
    cc_visit visit;
    if (!request->chained)
        return;
    cc_call_pop(request);
    if (request->withheld || !cc_work_begin(&visit))
        return;
    cc_lives_note_outputs(request);
    cc_wrap_outputs(request);
    cc_note_cursors(request);
    cc_note_frame_info(request);
    cc_hooks_registered(request);
    cc_check_refusal(request);
    cc_check_rejit_result(request);
    cc_note_suspension(request);
    if (cc_layer_settings.log)
        log_new_body(request);
    cc_work_end(visit);
}
