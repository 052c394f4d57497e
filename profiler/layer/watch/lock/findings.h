/* The findings of the lock rules. */
#pragma once

#include "layer/core/report.h"
#include "layer/watch/lock/claim.h"

/* Each link wants the lock that the next one holds, and the last that of the first. */
typedef struct cc_cycle {
    const cc_link *(*link)(const void *links, size_t index);
    const void *links;
    size_t length;
} cc_cycle;

/* Needs cc_graph_enter. A set of locks is reported once, whichever link comes first. */
void cc_report_cycle(cc_cycle cycle);

/* The thread waits for a lock that it holds. Another may yet release that, against the rules, and
 * then the finding is to be withdrawn. */
cc_finding_number cc_report_relock(const cc_link *link);

/* The thread waits for a lock whose holder has ended, or has returned from the callback that took
 * it. The latter may yet release it, and then the finding is to be withdrawn. */
cc_finding_number cc_report_abandoned(const cc_claim *wanted, const cc_claim *held, bool has_ended);

/* Ends the process, and tells the harness that the deadlock that was reported is why. */
_Noreturn void cc_end_deadlocked_process(void);
