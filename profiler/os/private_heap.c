#include "os/private_heap.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    SMALLEST = 16,
    SIZES = 14,
    REGION = 32 << 20, /* for each size, so that a block's address tells its size */
    WHOLE = SIZES * REGION,
};

/* A link is a block's offset in its region plus 1, or 0 for none. A free block holds the next. */
typedef _Atomic uint32_t block_link;

typedef struct region {
    /* The low half is a link. The high half counts changes, so that a thread notices if the first
     * block was taken and came back while it looked. */
    _Atomic uint64_t free_list;
    atomic_size_t used;
} region;

static char *start;
static region regions[SIZES];

__attribute__((constructor)) static void reserve(void)
{
    void *pages = mmap(NULL, WHOLE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return;
    /* A region's first block would otherwise cost a huge page. */
    madvise(pages, WHOLE, MADV_NOHUGEPAGE);
    start = pages;
}

static uint64_t changed(uint64_t list, uint32_t first)
{
    return ((list >> 32) + 1) << 32 | first;
}

void *cc_private_take(size_t size)
{
    size_t index = 0;
    while (index < SIZES && (size_t)SMALLEST << index < size)
        index++;
    if (index == SIZES || !start)
        return NULL;
    region *from = &regions[index];
    char *base = start + index * REGION;
    for (uint64_t list = from->free_list; (uint32_t)list != 0;) {
        void *block = base + (uint32_t)list - 1;
        uint64_t rest = changed(list, *(block_link *)block);
        if (atomic_compare_exchange_weak(&from->free_list, &list, rest))
            return block;
    }
    size_t offset = atomic_fetch_add(&from->used, (size_t)SMALLEST << index);
    return offset < REGION ? base + offset : NULL;
}

size_t cc_private_size(const void *block)
{
    uintptr_t offset = (uintptr_t)block - (uintptr_t)start;
    return start && offset < WHOLE ? (size_t)SMALLEST << offset / REGION : 0;
}

void cc_private_give_back(void *block)
{
    size_t offset = (size_t)((char *)block - start);
    region *to = &regions[offset / REGION];
    uint64_t list = to->free_list;
    do {
        atomic_store_explicit((block_link *)block, (uint32_t)list, memory_order_relaxed);
    } while (!atomic_compare_exchange_weak(&to->free_list, &list,
                                           changed(list, (uint32_t)(offset % REGION) + 1)));
}
