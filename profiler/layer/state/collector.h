/* What is known of the garbage collector: whether it can be moving objects now, and which objects
 * the subject has pinned. */
#pragma once

#include "layer/core/call.h"

typedef enum cc_collector_state {
    CC_COLLECTOR_FREE,    /* as far as is known, it may start at any moment */
    CC_COLLECTOR_STOPPED, /* it cannot move anything until the subject lets it go on */
    CC_COLLECTOR_AT_WORK, /* perhaps in the background, while the app runs */
    CC_COLLECTOR_ALONE,   /* at work, with every managed thread suspended */
} cc_collector_state;

cc_collector_state cc_collector_now(void);

/* Now and then true of an object that is not pinned; never false of one that is. */
bool cc_is_pinned_by_subject(ObjectID object);

/* Whether the subject could know that an ObjectID from before the last collection is still good,
 * in a way that the layer has not seen. */
bool cc_subject_may_follow_moves(void);
