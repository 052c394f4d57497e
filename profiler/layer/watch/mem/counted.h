/* Keeps the census of the subject's blocks that are not the guarded heap's. Nothing here takes a
 * lock, and either takes null. */
#pragma once

#include <stddef.h>

/* Returns the block, which counts for the subject's stack on this thread. */
void *cc_count_block(void *block, size_t size);
/* For anybody's block, before it is freed. */
void cc_discount_block(void *block);
