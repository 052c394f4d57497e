/* Refused requests that a later success can make up for. A profiler may try what it likes best,
 * and fall back; or ask again until the runtime is ready. */
#pragma once

#include "layer/core/report.h"

typedef enum cc_amends {
    CC_AMENDS_OVERCOME, /* the finding becomes a warning */
    CC_AMENDS_WITHDRAW, /* the finding goes, if the success comes from the same call site */
} cc_amends;

/* `finding` has just been reported for the request. The success must be of a method with the same
 * goal, for the same IDs and tokens. */
void cc_await_success(const cc_call *request, cc_finding_number finding, cc_amends amends);
