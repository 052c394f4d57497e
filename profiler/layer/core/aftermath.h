/* Containment can mislead the subject: a refused call sets none of its outputs, and a freed block
 * holds junk. This tells whether a later finding on the thread may have come of that. */
#pragma once

#include "layer/core/call.h"

/* `request` is the call that was refused, or null. */
void cc_note_misleading(cc_rule rule, const cc_call *request);
/* The ID of the rule whose containment may have led to a finding that is made now; or "". If
 * the finding is about a `call`, one of its arguments must be what a refused call left unset. */
const char *cc_misled_by(const cc_call *call, bool is_about_a_body);
