/* The cost rules. The table of times comes from the counters. */
#pragma once

#include "layer/core/call.h"

/* When the subject has returned from a callback: its own time, and what led up to it. */
void cc_check_duration(const cc_call *callback);
/* After Initialize has succeeded. */
void cc_check_mask_cost(const cc_call *initialize);
