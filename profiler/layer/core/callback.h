/* A callback is a call from the runtime to the subject: through its vtable, or to a function that
 * it gave the runtime. */
#pragma once

#include "layer/core/call.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "os/exceptions.h"

/* Says whether the subject is to get the call. Call end either way. For a function, set the call's
 * `site` to it and leave `self` null. */
bool cc_callback_begin(cc_call *callback);
void cc_callback_end(cc_call *callback);

/* Runs a cc_log_ function, if the layer is logging. */
#define CC_LOG(statement)                                                                          \
    do {                                                                                           \
        cc_visit visit;                                                                            \
        if (cc_layer_settings.log && cc_work_begin(&visit)) {                                      \
            statement;                                                                             \
            cc_work_end(visit);                                                                    \
        }                                                                                          \
    } while (0)
