#include "layer/core/request.h"

#include "layer/core/attachment.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"
#include "layer/inject/injector.h"
#include "layer/rules/call_pointers.h"
#include "layer/rules/call_refusal.h"
#include "layer/rules/com_references.h"
#include "layer/rules/cost_metadata.h"
#include "layer/rules/id.h"
#include "layer/rules/il.h"
#include "layer/rules/life_detach.h"
#include "layer/rules/life_unload.h"
#include "layer/rules/rejit.h"
#include "layer/state/functions.h"
#include "layer/state/hooks.h"
#include "layer/state/lives.h"
#include "layer/state/mask.h"
#include "layer/state/rewrites.h"

#define CHECKED_INPUTS (CC_ANY_ID | CC_MEANING(FRAME_INFO) | CC_MEANING(HOOK_INFO))

/* Most requests are for metadata, to which most rules do not apply. */
static bool is_for_profiling_api(const cc_call *request)
{
    return cc_kind_of(request->self) <= CC_WRAPPED_CONTROL;
}

/* Pointers come first, since the other checks read through them. */
static void validate(cc_call *request)
{
    bool profiling = is_for_profiling_api(request);
    cc_check_pointers(request);
    if (profiling && !request->withheld)
        cc_check_not_detached(request);
    if (profiling && !request->withheld) {
        cc_check_not_shut_down(request);
        cc_check_rejit_request(request);
        cc_check_resumption(request);
    }
    if (!request->withheld)
        cc_check_reference(request);
    if (!request->withheld && (cc_method_of(request)->inputs & CHECKED_INPUTS))
        cc_check_ids(request);
    if (!request->withheld)
        cc_inject(CC_REQUEST_CHECKED, request);
    if (!request->withheld) {
        cc_il_note_request(request);
        cc_note_metadata_use(request);
    }
    if (profiling && !request->withheld) {
        cc_lives_note_deaths(request);
        cc_note_detach_request(request);
        cc_hooks_substitute(request);
        cc_functions_substitute(request);
    }
}

bool cc_request_begin(cc_call *request)
{
    request->target = ((cc_facet *)request->self)->real;
    request->chained = !cc_this_thread()->working;
    cc_inject(CC_REQUEST_ARRIVES, request);
    cc_visit visit;
    if (cc_work_begin(&visit)) {
        validate(request);
        cc_work_end(visit);
        cc_call_push(request);
    }
    if (request->withheld)
        return false;
    if (cc_method_of(request)->inputs & CC_MEANING(INTERFACE))
        cc_unwrap_arguments(request);
    return !cc_mask_answer(request);
}

static void record_result(cc_call *request)
{
    unsigned outputs = cc_method_of(request)->outputs;
    cc_lives_note_uses(request);
    if (outputs & CC_ANY_ID)
        cc_lives_note_outputs(request);
    if (outputs & CC_MEANING(INTERFACE))
        cc_wrap_outputs(request);
    if (outputs & CC_MEANING(CURSOR))
        cc_note_cursors(request);
    if (outputs & CC_MEANING(FRAME_INFO))
        cc_note_frame_info(request);
    cc_il_note_result(request);
    if (!is_for_profiling_api(request))
        return;
    cc_hooks_registered(request);
    cc_check_refusal(request);
    cc_check_rejit_result(request);
    cc_note_suspension(request);
    cc_check_detach_result(request);
    cc_attachment_note_result(request);
    cc_note_metadata_opened(request);
    cc_rewrites_note_request(request);
}

void cc_request_end(cc_call *request)
{
    if (!request->chained)
        return;
    if (!request->withheld)
        cc_inject(CC_REQUEST_RETURNED, request);
    cc_call_pop(request);
    bool has_result = is_for_profiling_api(request) ||
                      request->activity == CC_API_IMethodMalloc_Alloc ||
                      (cc_method_of(request)->outputs & ~CC_MEANING(NOTHING));
    cc_visit visit;
    if (has_result && !request->withheld && cc_work_begin(&visit)) {
        record_result(request);
        cc_work_end(visit);
    }
    cc_inject(CC_REQUEST_LEAVES, request);
}
