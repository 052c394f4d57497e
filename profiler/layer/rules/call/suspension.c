/* The call rules that pair SuspendRuntime with ResumeRuntime. */
#include <stdatomic.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"

/* While the subject has the runtime suspended: the number of the standing finding, plus 1. */
static _Atomic uint32_t suspension;

static void note_suspension(cc_call *request)
{
    if (FAILED(cc_result_of(request)))
        return;
    cc_checked(CC_RULE_call_not_resumed);
    suspension = 1 + cc_report_for_now((cc_finding){CC_RULE_call_not_resumed, .call = request},
                                       "the runtime was suspended here and never resumed");
}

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

static void forget(void)
{
    suspension = 0;
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTEXT, check_resumption, CC_ONLY(CC_API_Info_ResumeRuntime)},
    {CC_CHECK_RESULT, note_suspension, CC_ONLY(CC_API_Info_SuspendRuntime)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
