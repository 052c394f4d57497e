/* Which of Windows' heaps each watched block stands in for. Nothing here takes a lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* 0 stands for no heap. */
typedef uint8_t cc_heap_number;

/* 0 if its blocks cannot come from the watched heap. */
cc_heap_number cc_number_for_heap(void *heap);
/* For a heap that does more than the watched one can. */
void cc_leave_heap_alone(void *heap);

/* These take any pointer. Only a live block has a heap, and must lose it before it is freed. */
void *cc_heap_of(const void *block);
/* Returns the number that it had. */
cc_heap_number cc_move_to_heap(const void *block, cc_heap_number number);

/* Frees its blocks, and forgets it. */
void cc_heap_ends(void *heap);
