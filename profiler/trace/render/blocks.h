/* Pieces of text that are put in a fixed order, because the order in which they came is not one. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* Blocks are sorted by these members in turn. */
typedef struct cc_block {
    cc_buffer key;
    uint32_t rank;
    cc_buffer text;
} cc_block;

/* Moves `block` into the list, a buffer of cc_block, and leaves it empty. */
void cc_blocks_add(cc_buffer *list, cc_block *block);
/* Appends the texts in order, and frees the list. */
void cc_blocks_drain(cc_buffer *list, cc_buffer *out);
