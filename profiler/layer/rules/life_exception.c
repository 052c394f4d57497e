/* The life rule about C++ exceptions that leave the subject. */
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"

static void count_return(cc_call *callback)
{
    (void)callback;
    cc_checked(CC_RULE_life_exception_escaped);
}

static void report_exception(void)
{
    const cc_call *call = cc_this_thread()->innermost;
    cc_visit visit;
    /* An exception that comes out of an API call is the runtime's own. */
    if ((call && cc_method_of(call)->is_api) || !cc_work_begin(&visit))
        return;
    cc_report((cc_finding){CC_RULE_life_exception_escaped, call, .unwind = true},
              "a C++ exception was thrown out of %s", call ? cc_call_name(call) : "the profiler");
    cc_work_end(visit);
}

static const cc_observer observers[] = {
    {CC_SUBJECT_RETURNED, count_return, CC_EVERY_CALL},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers,
                 .exception_escaping = report_exception)
