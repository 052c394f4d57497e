/* Judges a body whose address the runtime keeps. The method goes back to its last good body if the
 * new one breaks a rule. */
#pragma once

#include "layer/rules/il/verify.h"

/* Renews the handover's copy from the memory as it is now. */
void cc_copy_body(cc_handover *handover);
/* Whether the memory holds a valid body now. */
bool cc_is_body_ready(const cc_handover *handover);

void cc_judge_body(cc_handover *handover);
/* Judges what the standing body refers to, once. A bad one is taken back if `is_needed`, which says
 * that the JIT is about to read it. */
void cc_judge_references(cc_method_id method, bool is_needed);
/* For a body that was judged before: that its memory still holds a valid one. */
void cc_check_body_kept(cc_handover *handover);
