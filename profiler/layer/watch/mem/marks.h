/* The known bytes on each side of a block, and in a freed one. They show a stray write that no
 * closed page has caught. */
#pragma once

#include "layer/watch/mem/misuse.h"

typedef struct cc_extent {
    uint8_t *start, *end;
} cc_extent;

/* The block and its margins: all of a packed slot, or the open pages of a paged one. */
cc_extent cc_extent_of(cc_slot slot);
/* The subject may have changed the protection of any page that it has to itself. */
bool cc_may_be_protected(const cc_block *block);

void cc_mark_margins(cc_slot slot);
/* For a block that is still open. `found` says who is looking, and is completed as a finding. */
void cc_check_margins(cc_slot slot, cc_misuse found);
bool cc_is_end_damaged(cc_slot slot);

/* For a packed block. Its junk is pointers to a closed page, which tells of the block in turn. */
void cc_mark_freed(cc_block *block);
void cc_check_freed(cc_slot slot);
bool cc_is_junk_pointer(const void *address);
/* Null if the block's slot has been used again since. */
cc_block *cc_source_of_junk(const void *address);
