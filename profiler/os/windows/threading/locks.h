/* What can be read of Windows' own locks, and the locks of its heaps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The ID of the thread that holds it, or 0. */
uint32_t cc_critical_sections_owner(const void *section);
uint32_t cc_loader_locks_owner(void);

static inline bool cc_is_free_srw_lock(const void *lock)
{
    return *(void *const volatile *)lock == 0;
}

/* Whether it is one that any thread may be using: the process's, or the C library's. */
bool cc_is_common_heap(const void *heap);
void cc_lock_common_heaps(void);
void cc_unlock_common_heaps(void);
