#include "layer/core/access.h"

#include "os/memory.h"

bool cc_can_access(uintptr_t address, bool for_writing)
{
    cc_thread *thread = cc_this_thread();
    if (cc_is_known_accessible(thread, address, for_writing))
        return true;
    bool accessible = for_writing ? cc_is_writable(address) : cc_is_readable(address);
    uintptr_t page = address - address % CC_SMALLEST_PAGE;
    if (accessible)
        *cc_known_page(thread, address) = page | (for_writing ? CC_PAGE_IS_WRITABLE : 0);
    return accessible;
}

size_t cc_readable_size(const uint8_t *start, size_t size)
{
    size_t readable = 0;
    while (readable < size && cc_can_access((uintptr_t)start + readable, false))
        readable += cc_to_page_end(start + readable);
    return readable < size ? readable : size;
}
