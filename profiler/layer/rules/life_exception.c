/* The life rule about C++ exceptions that leave the subject. */
#include "layer/rules/life_exception.h"

#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "os/exceptions.h"

static void count_return(cc_call *callback)
{
    (void)callback;
    cc_checked(CC_RULE_life_exception_escaped);
}

void cc_report_escape(cc_finding finding, const char *what)
{
    const cc_call *call = cc_this_thread()->innermost;
    cc_visit visit;
    /* An exception that comes out of an API call is the runtime's own. */
    if ((call && cc_method_of(call)->is_api) || !cc_work_begin(&visit))
        return;
    finding.call = call;
    finding.unwind = true;
    cc_report(finding, "%s out of %s", what, call ? cc_call_name(call) : "the profiler");
    cc_work_end(visit);
}

static void report_exception(uint32_t code)
{
    if (code == CC_CXX_EXCEPTION)
        cc_report_escape((cc_finding){.rule = CC_RULE_life_exception_escaped},
                         "a C++ exception was thrown");
}

static const cc_observer observers[] = {
    {CC_SUBJECT_RETURNED, count_return, CC_EVERY_CALL},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers,
                 .exception_escaping = report_exception)
