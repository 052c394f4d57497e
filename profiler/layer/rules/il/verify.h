/* Runs the verifier on what the subject gives the runtime, and makes findings of its defects. */
#pragma once

#include "il/defect.h"
#include "layer/core/report.h"
#include "layer/state/methods.h"

typedef struct cc_rewrite {
    cc_method_id method;
    cc_bytes before, after; /* whole bodies; one that is not known is empty */
    cc_origin origin;
    bool can_contain; /* the caller will keep a bad body from the JIT */
} cc_rewrite;

/* Reports the defects that are new in `after`. Returns the rule of the first error, or null. */
const cc_rule_entry *cc_verify_rewrite(const cc_rewrite *rewrite);
/* The same test, with no report. */
bool cc_is_sound(const cc_rewrite *rewrite);
void cc_verify_map(const cc_rewrite *rewrite, const cc_buffer *entries);

cc_rule cc_rule_of_defect(const cc_il_defect *defect);
/* Counts a check of each rule that the verifier looked into for this report. */
void cc_count_verifier_checks(const cc_il_report *report);

/* A finding about the rewritten method, at the call that gave the body. */
cc_finding cc_finding_about(const cc_rewrite *rewrite, cc_rule rule);
/* Appends the listings before and after, with `offset` of the new code marked. */
void cc_append_listings(cc_buffer *history, const cc_rewrite *rewrite, uint32_t offset);
/* Says in the trace that the method is left with the body that it had. */
void cc_log_rejection(cc_method_id method, const cc_rule_entry *rule);
