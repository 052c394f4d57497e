/* Whether the managed call in progress on this thread is one that the subject has injected. */
#pragma once

#include "layer/state/methods.h"

typedef struct cc_injected_call {
    cc_method_id caller; /* the rewritten method */
    cc_origin origin;    /* where the subject set its body */
} cc_injected_call;

/* True if a call that the subject has added leads here, through nothing but the framework and one
 * helper assembly. Call it inside cc_work_begin. */
bool cc_find_injected_call(cc_injected_call *found);
