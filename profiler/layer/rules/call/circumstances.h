/* What the conditions in api/refusals.api can ask about a request that has just failed. */
#pragma once

#include "layer/core/attachment.h"
#include "layer/state/hooks.h"
#include "layer/state/mask.h"
#include "layer/state/suspension.h"

/* The callback that decides what the runtime allows on this thread, or null. A function that the
 * subject passed to DoStackSnapshot, say, is not one: it inherits the state of that request. */
const cc_call *cc_true_callback(void);
bool cc_is_in_true_callback(void);
bool cc_is_in_direct_hook(void);
bool cc_is_in_hook(void);
bool cc_is_in_initialize(void);
bool cc_is_in_shutdown(void);
/* Whether the request may be part of work that was under way when the detach began. */
bool cc_may_race_detach(const cc_call *request);
/* False for 0, which stands for the calling thread. */
bool cc_is_another_thread(ThreadID thread);

/* The name of an ID that is 0 but may not be; or null. */
const char *cc_zero_id(const cc_call *request);
/* The name of a parameter that is null, and that the runtime tests for null; or null. */
const char *cc_null_argument(const cc_call *request);
