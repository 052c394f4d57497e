/* Tells a rewrite that was applied to its own output from one that was made afresh. */
#pragma once

#include <stdbool.h>

#include "il/body.h"

/* Whether `second` keeps the constants and tokens of `first`, and has more of each kind of
 * instruction that `first` added to `original`. In that count constants, indexes and control flow
 * are ignored, since they differ from one application to the next; so are the targets of calls,
 * unless `same_callees`. */
bool cc_il_repeats_rewrite(const cc_il_body *original, const cc_il_body *first,
                           const cc_il_body *second, bool same_callees);
