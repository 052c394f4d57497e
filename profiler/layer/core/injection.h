/* The points in a call at which an injector may interfere. A process has at most one injector. */
#pragma once

#include "layer/core/call.h"

/* In the order in which they come. Only at CC_REQUEST_CHECKED is the thread inside cc_work_begin;
 * at the others it holds none of the layer's locks, and may block. The core keeps errno.
 *
 * Seeded delays are computed from these numbers, so changing them changes what a replay does. */
typedef enum cc_point {
    CC_REQUEST_ARRIVES,  /* before any rule has looked at it */
    CC_REQUEST_CHECKED,  /* its arguments have passed the rules; the injector may withhold it */
    CC_REQUEST_RETURNED, /* unless withheld; before the layer notes and wraps its outputs */
    CC_REQUEST_LEAVES,   /* last of all, even if withheld */

    /* The first and the last also come for a callback that is withheld from the subject. */
    CC_CALLBACK_ARRIVES,  /* before the layer has noted anything */
    CC_CALLBACK_ENTERS,   /* the subject is next, and gets any change to the arguments */
    CC_CALLBACK_RETURNED, /* before the layer notes deaths, or Shutdown */
    CC_CALLBACK_LEAVES,
} cc_point;

typedef void cc_injection(cc_point point, cc_call *call);

/* Null unless the process has a plan. Set it before the subject is loaded. */
extern cc_injection *cc_active_injection;

void cc_inject_now(cc_point point, cc_call *call);

static inline void cc_inject(cc_point point, cc_call *call)
{
    if (cc_active_injection && call->chained)
        cc_inject_now(point, call);
}
