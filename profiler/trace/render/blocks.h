/* Pieces of text that are put in a fixed order, because the order in which they came is not one. */
#pragma once

#include "trace/spill/rope.h"

/* Blocks are sorted by the first three members in turn. */
typedef struct cc_block {
    cc_rope key;
    uint64_t rank;
    cc_rope text;
    uint64_t repeats; /* how many more times the text is shown */
} cc_block;

/* The list and its blocks' ropes are all in `store`. */
void cc_blocks_add(cc_store *store, cc_rope *list, const cc_block *block);
/* Puts out the texts in order, and makes the list empty. */
void cc_blocks_drain(cc_store *store, cc_rope *list, cc_sink out);
