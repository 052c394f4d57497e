/* Decides whether a compilation failed because of the rewrite, or would have failed anyway. */
#pragma once

#include "layer/rules/il/verify.h"
#include "layer/rules/jit/exception.h"

typedef enum cc_culprit {
    CC_CULPRIT_ELSEWHERE,
    CC_CULPRIT_UNSURE,
    CC_CULPRIT_REWRITE,
} cc_culprit;

/* Whether the exception names a type that the subject has added, and the runtime not yet seen. */
bool cc_lacks_apply(const cc_rewrite *rewrite, const cc_exception *exception);
/* `had_compiled` says that an earlier body of the method was compiled. `offset` gets the place in
 * the new code that uses what the exception names, or CC_IL_NOWHERE. */
cc_culprit cc_culprit_of(const cc_rewrite *rewrite, bool had_compiled,
                         const cc_exception *exception, uint32_t *offset);
