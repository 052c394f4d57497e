/* Tests the subject's pointers before the layer or the runtime goes through them. Each thread
 * caches the answers, so a page that was once good is taken to be good still. */
#pragma once

#include "layer/core/thread.h"

enum {
    CC_SMALLEST_PAGE = 4096,
    CC_PAGE_IS_WRITABLE = 1, /* added to a page's address in the cache */
};

static inline uintptr_t *cc_known_page(cc_thread *thread, uintptr_t address)
{
    return &thread->known_pages[address / CC_SMALLEST_PAGE % CC_KNOWN_PAGES];
}

/* Looks in the cache alone. */
static inline bool cc_is_known_accessible(cc_thread *thread, uintptr_t address, bool for_writing)
{
    uintptr_t known = *cc_known_page(thread, address) | (for_writing ? 0 : CC_PAGE_IS_WRITABLE);
    return known == ((address - address % CC_SMALLEST_PAGE) | CC_PAGE_IS_WRITABLE) &&
           address >= CC_SMALLEST_PAGE;
}

static inline size_t cc_to_page_end(const uint8_t *address)
{
    return CC_SMALLEST_PAGE - (uintptr_t)address % CC_SMALLEST_PAGE;
}

bool cc_can_access(uintptr_t address, bool for_writing);
/* How many of the `size` bytes at `start` can be read. */
size_t cc_readable_size(const uint8_t *start, size_t size);
