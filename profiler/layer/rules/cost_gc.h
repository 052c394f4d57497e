/* What COR_PRF_MONITOR_GC costs the subject's app, and whether the subject has any use for it. */
#pragma once

#include "layer/core/call.h"

/* Reports the flag, once. */
void cc_check_heap_walk(const cc_call *callback);
/* When the subject has returned from any callback, at the time `now`. */
void cc_check_gc_cost(const cc_call *callback, uint64_t now);
