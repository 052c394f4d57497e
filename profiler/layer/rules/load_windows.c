/* The load rule that Wine puts off: an import that nothing exports shows only at its call. */
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "os/windows/loading/unresolved.h"

static void report_call(uint32_t code)
{
    cc_visit visit;
    if (code != CC_UNRESOLVED_CALL || !cc_work_begin(&visit))
        return;
    cc_report(
        (cc_finding){CC_RULE_load_unresolved_symbol, cc_this_thread()->innermost, .unwind = true},
        "the profiler called %s, which is not exported, or which Wine has not implemented",
        cc_unresolved_function());
    cc_work_end(visit);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .exception_escaping = report_call)
