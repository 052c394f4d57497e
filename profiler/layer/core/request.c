#include "layer/core/request.h"

#include "layer/core/border.h"
#include "layer/core/dispatch.h"
#include "layer/core/injection.h"
#include "layer/core/inner.h"
#include "layer/core/part.h"
#include "layer/core/proxy.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"

bool cc_request_begin(cc_call *request)
{
    request->target = ((cc_facet *)request->self)->real;
    request->chained = !cc_this_thread()->working;
    if (request->chained) {
        cc_cross(CC_CALLBACK_ASKS, request);
        cc_stopwatch_stop(&cc_this_thread()->stopwatch, cc_this_thread()->innermost);
        if (cc_inner_count > 0)
            cc_see_through_proxy(request);
    }
    cc_inject(CC_REQUEST_ARRIVES, request);
    cc_visit visit;
    if (cc_work_begin(&visit)) {
        cc_dispatch_until_withheld(CC_STAGE_VALIDATE, request);
        if (!request->withheld) {
            cc_inject(CC_REQUEST_CHECKED, request);
            if (request->withheld)
                CC_TELL_PARTS(request_intercepted, request);
        }
        cc_dispatch_until_withheld(CC_STAGE_ACCEPT, request);
        cc_work_end(visit);
        cc_call_push(request);
    }
    if (request->withheld)
        return false;
    if (cc_method_of(request)->inputs & CC_MEANING(INTERFACE))
        cc_unwrap_arguments(request);
    cc_dispatch(CC_STAGE_ANSWER, request);
    return !request->answered;
}

void cc_request_end(cc_call *request)
{
    if (!request->chained)
        return;
    if (!request->withheld)
        cc_inject(CC_REQUEST_RETURNED, request);
    cc_call_pop(request);
    cc_visit visit;
    if (!request->withheld && cc_is_observed(CC_STAGE_RESULT, request) && cc_work_begin(&visit)) {
        cc_dispatch(CC_STAGE_RESULT, request);
        cc_work_end(visit);
    }
    cc_inject(CC_REQUEST_LEAVES, request);
    if (request->outer && !cc_method_of(request->outer)->is_api)
        cc_stopwatch_start(&cc_this_thread()->stopwatch, request->outer);
    cc_cross(CC_CALLBACK_GOES_ON, request);
}
