/* The life of a watched block. Nothing here takes a lock, and all of it keeps errno. */
#pragma once

#include "layer/watch/mem/misuse.h"
#include "os/thread.h"

/* The static object whose destructor this thread is in, or 0. */
extern CC_THREAD_LOCAL uint16_t cc_current_destroyer;

/* The alignment is a power of two. Null if the C library must provide the block. */
void *cc_heap_allocate(size_t size, size_t alignment, bool zeroed, cc_stack stack);
/* The slot of a live block that starts there. Otherwise it reports that `function` was misused. */
cc_slot cc_heap_find_live(void *address, const char *function, cc_stack stack);
void cc_heap_free(cc_slot slot, const char *function, cc_stack stack);
/* Changes a live block's size where it is, unless its slot has no room. */
bool cc_heap_resize(cc_slot slot, size_t size, cc_stack stack);

/* Reports that an address in the arena was touched, unless it is in a live block. */
void cc_heap_report_access(const void *address, cc_misuse misuse);
/* Opens the address's page, or the freed block that it is in, with what that block held. */
bool cc_heap_contain(const void *address);

/* Looks for damage in all blocks, live and freed. */
void cc_heap_check_all(void);
