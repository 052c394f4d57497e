/* The call rules that pair SuspendRuntime with ResumeRuntime. */
#include "layer/rules/call/suspension.h"

#include <stdatomic.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"

/* While the subject has the runtime suspended: the number of the standing finding, plus 1. */
static _Atomic uint32_t suspension;
static const cc_thread *_Atomic suspender;
static CC_LASTING CC_THREAD_LOCAL bool last_attempt_failed;

bool cc_subject_holds_suspension(void)
{
    return suspension != 0;
}

bool cc_has_suspended_here(void)
{
    return suspension != 0 && suspender == cc_this_thread();
}

bool cc_suspension_has_failed_here(void)
{
    return last_attempt_failed;
}

static void note_injected_failure(const cc_call *request)
{
    last_attempt_failed |= request->activity == CC_API_Info_SuspendRuntime;
}

static void hold(const cc_call *request, const char *message)
{
    suspender = cc_this_thread();
    suspension = 1 + cc_report_for_now((cc_finding){CC_RULE_call_not_resumed, .call = request},
                                       "%s", message);
}

static void note_suspension(cc_call *request)
{
    last_attempt_failed = FAILED(cc_result_of(request));
    if (last_attempt_failed)
        return;
    cc_checked(CC_RULE_call_not_resumed);
    hold(request, "the runtime was suspended here and never resumed");
}

/* The suspension is ended beforehand, since another thread may begin the next one at once. */
static void check_resumption(cc_call *request)
{
    cc_checked(CC_RULE_call_resume_unpaired);
    uint32_t held = atomic_exchange(&suspension, 0);
    if (held != 0) {
        cc_withdraw(held - 1);
        return;
    }
    cc_refuse_call(request, (cc_finding){.rule = CC_RULE_call_resume_unpaired},
                   "ResumeRuntime was called, but this profiler had not suspended the runtime");
    request->result = CORPROF_E_UNSUPPORTED_CALL_SEQUENCE;
}

static void note_failed_resumption(cc_call *request)
{
    if (FAILED(cc_result_of(request)))
        hold(request, "ResumeRuntime failed here, so the runtime stayed suspended");
}

static void forget(void)
{
    suspension = 0;
    suspender = NULL;
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTEXT, check_resumption, CC_ONLY(CC_API_Info_ResumeRuntime)},
    {CC_NOTE_RESULT, note_suspension, CC_ONLY(CC_API_Info_SuspendRuntime)},
    {CC_NOTE_RESULT, note_failed_resumption, CC_ONLY(CC_API_Info_ResumeRuntime)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers, .request_intercepted = note_injected_failure)
