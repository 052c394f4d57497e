/* The messages about a reference that binds to nothing. Each function appends to `out`. */
#pragma once

#include "layer/rules/metadata/members.h"

/* Whether cc_find_type says no; only then does it append. */
bool cc_explain_missing_type(cc_buffer *out, cc_resolved type);
/* For a member of which cc_find_member has said no. */
void cc_explain_missing_member(cc_buffer *out, cc_resolved token, const cc_binding *binding);
