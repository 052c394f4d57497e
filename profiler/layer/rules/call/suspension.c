/* The call rules that pair SuspendRuntime with ResumeRuntime. */
#include "layer/state/suspension.h"

#include <stdatomic.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"

static _Atomic cc_finding_number standing; /* until the runtime is resumed */

static void hold(const cc_call *request, const char *message)
{
    standing =
        cc_report_for_now((cc_finding){CC_RULE_call_not_resumed, .call = request}, "%s", message);
}

static void check_suspension(cc_call *request)
{
    if (FAILED(cc_result_of(request)))
        return;
    cc_checked(CC_RULE_call_not_resumed);
    hold(request, "the runtime was suspended here and never resumed");
}

static void check_resumption(cc_call *request)
{
    cc_checked(CC_RULE_call_resume_unpaired);
    if (cc_end_suspension()) {
        cc_withdraw(atomic_exchange(&standing, 0));
        return;
    }
    cc_refuse_call(request, (cc_finding){.rule = CC_RULE_call_resume_unpaired},
                   "ResumeRuntime was called, but this profiler had not suspended the runtime");
    request->result = CORPROF_E_UNSUPPORTED_CALL_SEQUENCE;
}

static void check_failed_resumption(cc_call *request)
{
    if (FAILED(cc_result_of(request)))
        hold(request, "ResumeRuntime failed here, so the runtime stayed suspended");
}

static void forget(void)
{
    standing = 0;
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTEXT, check_resumption, CC_ONLY(CC_API_Info_ResumeRuntime)},
    {CC_CHECK_RESULT, check_suspension, CC_ONLY(CC_API_Info_SuspendRuntime)},
    {CC_CHECK_RESULT, check_failed_resumption, CC_ONLY(CC_API_Info_ResumeRuntime)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
