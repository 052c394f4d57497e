/* The il rules about the types and members that a new body refers to.
 *
 * A body is judged as late as it can be: as the JIT is about to read it. By then the subject has
 * defined all that it means to, and the most assemblies are loaded. */
#pragma once

#include "layer/rules/il/verify.h"

/* Reports the first bad reference that the original body does not have too, and returns its rule;
 * or null. */
const cc_rule_entry *cc_check_references(const cc_rewrite *rewrite);
