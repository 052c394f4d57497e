#include "os/stacks/residence.h"

#include <sys/mman.h>
#include <unistd.h>

bool cc_read_residence(uintptr_t start, size_t size, cc_residence *pages)
{
    return mincore((void *)start, size, (unsigned char *)pages) == 0;
}

uintptr_t cc_lowest_mapped(uintptr_t known, uintptr_t bottom, cc_residence *room)
{
    size_t pages = 1, page = (size_t)getpagesize();
    while (pages > 0 && known > bottom) {
        size_t size = pages * page;
        if (size <= known - bottom && cc_read_residence(known - size, size, room)) {
            known -= size;
            pages = pages < CC_PAGES_AT_ONCE ? 2 * pages : pages;
        } else {
            pages /= 2;
        }
    }
    return known;
}
