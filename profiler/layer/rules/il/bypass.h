/* The il rules about original code that still runs after a rewrite, because it was inlined,
 * precompiled or compiled earlier. */
#pragma once

#include "layer/rules/il/verify.h"

/* For a body that came through ICorProfilerInfo, and takes the place of `rewrite->before`. */
void cc_check_earlier_code(const cc_rewrite *rewrite, const cc_method_past *past, bool is_first);
void cc_check_rejit_inliners(const cc_rewrite *rewrite);
/* True if the runtime will never read the body, whatever is in it. */
bool cc_check_pinvoke(const cc_rewrite *rewrite);
