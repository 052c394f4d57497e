/* Lines to be shown in order, most of which come many times. Those that came lately are counted in
 * memory, so that a heap of a million like objects is one block to sort. */
#pragma once

#include "base/map.h"
#include "trace/render/blocks.h"

/* Start with a zeroed one that has its `store`. */
typedef struct cc_line_tally {
    cc_store *store;
    cc_buffer line;    /* the caller writes the current line here */
    cc_rope long_line; /* the start of that line, if it is long */
    cc_buffer recent;  /* counted_line */
    cc_buffer texts;   /* of the recent lines, end to end */
    cc_map places;     /* a recent line's hash to its place, from 1 */
    cc_rope blocks;
} cc_line_tally;

/* Call it while a line of any length is being written. */
void cc_tally_make_room(cc_line_tally *tally);
/* Lines are sorted by rank, and then by text. */
void cc_tally_end_line(cc_line_tally *tally, uint32_t rank);
/* Puts out every line, and frees the tally. */
void cc_tally_drain(cc_line_tally *tally, cc_sink out);
