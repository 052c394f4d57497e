/* The very moments at which control passes between a callback's own code and the layer. Observers
 * come too late or too early for a part that must not see the layer's own work. */
#pragma once

#include "layer/core/call.h"

typedef enum cc_crossing {
    CC_CALLBACK_STARTS,
    CC_CALLBACK_ASKS, /* the call is its request, which is not yet on the thread's chain */
    CC_CALLBACK_GOES_ON,
    CC_CALLBACK_CHANGES_HANDS, /* a turn is about to begin or to end; see turn.h */
    CC_CALLBACK_ENDS,
} cc_crossing;

/* One part may set this, in its `start`. It runs outside cc_work_begin. */
extern void (*cc_border_guard)(cc_crossing crossing, cc_call *call);

static inline void cc_cross(cc_crossing crossing, cc_call *call)
{
    if (cc_border_guard)
        cc_border_guard(crossing, call);
}
