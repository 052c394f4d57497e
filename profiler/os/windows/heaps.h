/* Windows' own heaps. */
#pragma once

void *cc_process_heap(void);
/* Visits the blocks that are in use. It keeps errno. */
void cc_each_block_of(void *heap, void (*visit)(void *block));
