/* The call rules about where and when a method is called. */
#pragma once

#include "layer/core/call.h"

/* After a request: the runtime's own refusal is proof that the call was not allowed. Profilers
 * seldom look at it. */
void cc_check_refusal(const cc_call *request);

/* Before and after a request. */
void cc_check_resumption(cc_call *request);
void cc_note_suspension(const cc_call *request);

/* After Initialize has succeeded. */
void cc_check_mask_effect(const cc_call *initialize);
