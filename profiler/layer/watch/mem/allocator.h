/* Gives the subject its blocks from the watched heap, and takes them back from whoever frees them.
 * Each system's wrappers call this. `function` is the name for a finding, such as "free()". */
#pragma once

#include "layer/watch/mem/heap.h"
#include "layer/watch/mem/trap.h"

/* False if there is no watched heap; the user is then told. */
bool cc_allocator_start(cc_excuse *excuse);
/* From now on no block is given out, and the user is told what that leaves unwatched. */
void cc_stand_aside(const char *unwatched);

/* Null leaves the request to the system, which also knows how to refuse a bad one. */
void *cc_allocate(size_t size, size_t alignment, bool zeroed, cc_stack stack);

/* The subject may free a block that is not of the watched heap. This reports a pointer that can be
 * nobody's block. */
bool cc_refuses_foreign(void *pointer, const char *function);

/* Where a block comes from if the watched heap has none. */
typedef struct cc_other_heap {
    void *(*allocate)(void *heap, size_t size);
    void *heap;
} cc_other_heap;

/* For a pointer into the arena. */
void cc_deallocate(void *pointer, const char *function);
void *cc_reallocate(void *pointer, size_t size, const char *function, cc_other_heap other);
