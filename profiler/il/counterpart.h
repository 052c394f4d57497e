/* Which instruction of the original an instruction of a rewritten body is. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "il/defect.h"

/* The offset in the old body's code of the instruction at `offset` in the new one's. For the store
 * and the `leave` that took the place of a `ret`, that of the `ret`. CC_IL_NOWHERE for an
 * instruction that was inserted, and wherever the two bodies leave any doubt. */
uint32_t cc_il_counterpart(const uint8_t *new_body, size_t new_size, uint32_t offset,
                           const uint8_t *old_body, size_t old_size);
