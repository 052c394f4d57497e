/* The rules about code that runs in spite of a rewrite: inlined, precompiled, or compiled before.
 */
#pragma once

#include "layer/rules/il/verify.h"

/* For JITCompilationFinished and JITCachedFunctionSearchFinished. */
void cc_note_code(const cc_call *callback);
/* When the subject has answered JITInlining. */
void cc_note_inlining(const cc_call *callback);
void cc_note_rejit_request(const cc_call *request);

/* For a body that came through ICorProfilerInfo, and takes the place of `rewrite->before`. */
void cc_check_earlier_code(const cc_rewrite *rewrite, const cc_method_past *past, bool is_first);
void cc_check_rejit_inliners(const cc_rewrite *rewrite);
