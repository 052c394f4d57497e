/* The call rules about where and when a method is called. The proof that a call was not allowed is
 * the runtime's own refusal, which profilers seldom look at. */
#include "asm/checked_call.h"
#include "layer/core/attachment.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/hooks.h"
#include "layer/state/mask.h"

static const char *where(void)
{
    const cc_call *callback = cc_current_callback();
    if (cc_checked_thread.frame)
        return "a direct hook";
    return callback ? cc_call_name(callback) : "a managed thread outside any callback";
}

/* The runtime allows these in every callback, so a refusal there is for the thread's GC mode. */
static bool needs_cooperative_mode(const cc_call *request)
{
    return request->activity == CC_API_Info_GetClassFromObject ||
           request->activity == CC_API_Info_GetObjectSize ||
           request->activity == CC_API_Info_GetObjectSize2 ||
           request->activity == CC_API_Info_GetArrayObjectInfo;
}

static void check_context(const cc_call *request)
{
    HRESULT result = cc_result_of(request);
    const cc_call *callback = cc_current_callback();
    uint64_t context = callback ? callback->activity : 0;
    bool refused = result == CORPROF_E_UNSUPPORTED_CALL_SEQUENCE;
    bool preemptive = refused && callback && needs_cooperative_mode(request);
    cc_checked(CC_RULE_call_context);
    if (refused && !preemptive)
        cc_report((cc_finding){CC_RULE_call_context, request, .detail = context},
                  "%s is not allowed in %s", cc_call_name(request), where());

    if (!(cc_method_of(request)->inputs & CC_MEANING(OBJECT)))
        return;
    cc_checked(CC_RULE_call_object_access);
    if (preemptive || result == CORPROF_E_NOT_MANAGED_THREAD)
        cc_report((cc_finding){CC_RULE_call_object_access, request, .detail = context},
                  "%s was called where a collection could move the object", cc_call_name(request));
}

static void check_registration(cc_call *request)
{
    HRESULT result = cc_result_of(request);
    cc_checked(CC_RULE_call_initialize_only);
    cc_checked(CC_RULE_call_hook_flags);
    if (result == CORPROF_E_CALL_ONLY_FROM_INIT)
        cc_report((cc_finding){CC_RULE_call_initialize_only, .call = request},
                  "%s was called after Initialize", cc_call_name(request));
    if (result == CORPROF_E_INCONSISTENT_WITH_FLAGS)
        cc_report(
            (cc_finding){CC_RULE_call_hook_flags, .call = request},
            "%s was refused, because this kind of hook does not go with the event mask 0x%llx",
            cc_call_name(request), (unsigned long long)cc_subject_mask());
}

static bool sets_mask(const cc_call *request)
{
    return request->activity == CC_API_Info_SetEventMask ||
           request->activity == CC_API_Info_SetEventMask2;
}

/* For a flag that only Initialize can set, the runtime answers with plain E_FAIL. */
static bool is_refused_for_attach(const cc_call *request, HRESULT result)
{
    return result == CORPROF_E_UNSUPPORTED_FOR_ATTACHING_PROFILER ||
           (result == E_FAIL && sets_mask(request) && cc_is_attached());
}

static void check_mask_change(cc_call *request)
{
    HRESULT result = cc_result_of(request);
    cc_checked(CC_RULE_call_mask_refused);
    /* These two depend on the process's state, so trying is the only way to find out. */
    if (SUCCEEDED(result) || result == CORPROF_E_CONCURRENT_GC_NOT_PROFILABLE ||
        result == CORPROF_E_PROFILER_DETACHING || is_refused_for_attach(request, result))
        return;
    COR_PRF_MONITOR wanted = request->arguments[0] | request->arguments[1] << 32;
    cc_report((cc_finding){CC_RULE_call_mask_refused, .call = request},
              "%s failed with 0x%08x; the event mask stays 0x%llx, and the call tried to change "
              "the flags 0x%llx",
              cc_call_name(request), (unsigned)result, (unsigned long long)cc_subject_mask(),
              (unsigned long long)(wanted ^ cc_subject_mask()));
}

static void check_after_attach(const cc_call *request)
{
    HRESULT result = cc_result_of(request);
    cc_checked(CC_RULE_call_after_attach);
    if (!is_refused_for_attach(request, result))
        return;
    cc_finding finding = {CC_RULE_call_after_attach, .call = request};
    if (sets_mask(request))
        cc_report(finding, "the event mask 0x%llx has a flag that is not allowed after an attach",
                  (unsigned long long)(request->arguments[0] | request->arguments[1] << 32));
    else
        cc_report(finding, "%s is not allowed after an attach", cc_call_name(request));
}

static bool is_for_main_profiler(const cc_call *request)
{
    static const cc_activity methods[] = {CC_API_Info_SetILFunctionBody, CC_API_Info_RequestReJIT,
                                          CC_API_Info_RequestReJITWithInliners,
                                          CC_API_Info_RequestRevert, CC_API_ANY_SET_HOOKS};
    for (size_t i = 0; i < CC_LENGTH(methods); i++) {
        if (request->activity == methods[i])
            return true;
    }
    return false;
}

static void check_role(const cc_call *request)
{
    cc_checked(CC_RULE_call_main_only);
    if (cc_result_of(request) == E_INVALIDARG && is_for_main_profiler(request))
        cc_report((cc_finding){CC_RULE_call_main_only, .call = request},
                  "%s is not allowed for a notification-only profiler", cc_call_name(request));
}

static void check_null_id(const cc_call *request)
{
    HRESULT result = cc_result_of(request);
    const cc_parameter *first = cc_method_of(request)->parameters;
    if (!first || first->is_pointer ||
        !(cc_is_followed(first->meaning) || first->meaning == CC_MEANS_OBJECT))
        return;
    cc_checked(CC_RULE_call_null_id);
    if (result == E_INVALIDARG && request->arguments[0] == 0)
        cc_report((cc_finding){CC_RULE_call_null_id, .call = request}, "%s was given 0 for `%s`",
                  cc_call_name(request), first->name);
}

static void check_any_call(cc_call *request)
{
    check_context(request);
    check_null_id(request);
    if (cc_is_attached())
        check_after_attach(request);
    if (cc_is_notification_only())
        check_role(request);
}

static const cc_observer observers[] = {
    {CC_CHECK_RESULT, check_registration, CC_ONLY(CC_API_ANY_SET_HOOKS)},
    {CC_CHECK_RESULT, check_mask_change,
     CC_ONLY(CC_API_Info_SetEventMask, CC_API_Info_SetEventMask2)},
    {CC_CHECK_RESULT, check_any_call, CC_WHERE(cc_is_info_method)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
