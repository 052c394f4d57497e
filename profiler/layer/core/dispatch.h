/* Calls the parts' observers. Each method has its own lists of them, made when the layer starts,
 * so a call pays only for the observers that want it. */
#pragma once

#include "layer/core/call.h"

/* A stage is a run of phases between which the core has nothing to do. */
typedef enum cc_stage {
    CC_STAGE_VALIDATE,
    CC_STAGE_ACCEPT,
    CC_STAGE_ANSWER,
    CC_STAGE_RESULT,

    CC_STAGE_FILTER,
    CC_STAGE_BEFORE_SUBJECT,
    CC_STAGE_SUBJECT_RETURNED,
    CC_STAGE_AFTER_SUBJECT,
    CC_STAGE_COUNT
} cc_stage;

typedef void cc_observer_function(cc_call *call);

/* Null-terminated lists, or null where no observer wants the method. */
extern cc_observer_function **cc_observers[CC_METHOD_COUNT][CC_STAGE_COUNT];

/* Makes the lists. False if memory ran out. */
bool cc_dispatch_start(void);

static inline bool cc_is_observed(cc_stage stage, const cc_call *call)
{
    return cc_observers[call->activity][stage];
}

static inline void cc_dispatch(cc_stage stage, cc_call *call)
{
    cc_observer_function **each = cc_observers[call->activity][stage];
    if (!each)
        return;
    do
        (*each)(call);
    while (*++each);
}

static inline void cc_dispatch_until_withheld(cc_stage stage, cc_call *request)
{
    cc_observer_function **each = cc_observers[request->activity][stage];
    while (each && *each && !request->withheld)
        (*each++)(request);
}
