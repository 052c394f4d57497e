/* The memory that a body lies in. Each block from IMethodMalloc gets a guard after its end. */
#pragma once

#include "layer/state/methods.h"

/* From `address` to the end of the block that holds it; a null start if no block does. */
cc_bytes cc_rest_of_block(const uint8_t *address);
/* Reports, once, a write past the block that holds `address`, and says whether there was one. */
bool cc_check_block(const uint8_t *address, cc_method_id method, bool contained);
/* As much of the body at `address` as can be read now, in memory that may have been unmapped. */
cc_bytes cc_readable_body(const uint8_t *address);
