/* The rule against instrumenting a rewrite's own output. */
#pragma once

#include "layer/rules/il/verify.h"

/* `rewrite` is of the method whose state this is, and `compiling` as in cc_handover. Reports, and
 * returns true, if the new body has the standing body's instrumentation twice. */
bool cc_check_rewritten_twice(const cc_rewrite *rewrite, const cc_method_state *state,
                              FunctionID compiling);
