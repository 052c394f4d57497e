/* The bytes of a body as a listing for a finding, whether or not they decode:
 *
 *        .header tiny size=3 maxstack=8
 *        IL_0000: nop
 *     => IL_0001: pop
 *        IL_0002: ret
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "il/defect.h"
#include "il/metadata.h"

/* Appends the header, the instruction that holds the offset `mark` with at most `around` others on
 * each side, and at most `around` clauses, with no newline after the last line. With CC_IL_NOWHERE
 * it marks nothing and shows the start of the code. `metadata` may be null. */
void cc_il_list(const uint8_t *bytes, size_t size, uint32_t mark, uint32_t around,
                const cc_il_metadata *metadata, cc_buffer *out);
