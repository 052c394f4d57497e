/* The memory that a body lies in. Each block from IMethodMalloc gets a guard after its end. */
#pragma once

#include "layer/core/call.h"
#include "layer/state/methods.h"

/* Before and after IMethodMalloc::Alloc. */
void cc_make_room_for_guard(cc_call *request);
void cc_guard_block(const cc_call *request);

/* From `address` to the end of the block that holds it; a null start if no block does. */
cc_bytes cc_rest_of_block(const uint8_t *address);
/* Reports, once, a write past the block that holds `address`, and says whether there was one. */
bool cc_check_block(const uint8_t *address, cc_method_id method, bool contained);
void cc_check_all_blocks(void);

/* How much of `size` bytes can be read. Pages that were good before are taken to be good still. */
size_t cc_readable_size(const uint8_t *start, size_t size);
/* As much of the body at `address` as can be read now, in memory that may have been unmapped. */
cc_bytes cc_readable_body(const uint8_t *address);
