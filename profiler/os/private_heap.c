#include "os/private_heap.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "os/file.h"
#include "os/memory.h"

enum {
    SMALLEST = 16,
    SIZES = 14,
    LARGEST = SMALLEST << (SIZES - 1),
    REGION = 32 << 20, /* for each size, so that a block's address tells its size */
    WHOLE = SIZES * REGION,
    MOST_ARENAS = 256,
    SMALLEST_PAGE = 4096,
};

/* A link is a block's offset in its region plus 1, or 0 for none. A free block holds the next. */
typedef _Atomic uint32_t block_link;

typedef struct region {
    /* The low half is a link. The high half counts changes, so that a thread notices if the first
     * block was taken and came back while it looked. */
    _Atomic uint64_t free_list;
    atomic_size_t used, committed;
} region;

/* Another is reserved only when one of the last one's regions is full. */
typedef struct arena {
    char *_Atomic start;
    region regions[SIZES];
} arena;

/* What precedes a block that has a mapping of its own. */
typedef struct large_header {
    uintptr_t mark;
    size_t size, unused[2];
} large_header;

static arena arenas[MOST_ARENAS];
static atomic_bool is_space_limited;

static char *start_of(arena *of)
{
    char *start = of->start;
    if (start || is_space_limited)
        return start;
    char *pages = cc_pages_reserve(WHOLE);
    if (!pages) {
        is_space_limited = true;
        return NULL;
    }
    if (!atomic_compare_exchange_strong(&of->start, &start, pages))
        cc_unmap(pages, WHOLE);
    return of->start;
}

static uint64_t changed(uint64_t list, uint32_t first)
{
    return ((list >> 32) + 1) << 32 | first;
}

static bool commit(region *in, char *base, size_t end)
{
    size_t done = in->committed, wanted = (end + LARGEST - 1) / LARGEST * LARGEST;
    if (end <= done)
        return true;
    if (!cc_pages_commit(base + done, wanted - done))
        return false;
    atomic_compare_exchange_strong(&in->committed, &done, wanted);
    return true;
}

static void *take_from(region *from, char *base, size_t size)
{
    for (uint64_t list = from->free_list; (uint32_t)list != 0;) {
        void *block = base + (uint32_t)list - 1;
        uint64_t rest = changed(list, *(block_link *)block);
        if (atomic_compare_exchange_weak(&from->free_list, &list, rest))
            return block;
    }
    size_t offset = atomic_fetch_add(&from->used, size);
    return offset < REGION && commit(from, base, offset + size) ? base + offset : NULL;
}

static uintptr_t mark_for(const large_header *header)
{
    return (uintptr_t)header ^ UINT64_C(0xc0c4ec4b16b10c55);
}

static void *take_large(size_t size)
{
    if (size > SIZE_MAX / 4)
        return NULL;
    size_t room = LARGEST;
    while (room < size)
        room *= 2;
    large_header *header = cc_pages_take(sizeof *header + room);
    if (!header)
        return NULL;
    *header = (large_header){mark_for(header), .size = room};
    return header + 1;
}

void *cc_private_take(size_t size)
{
    if (size > LARGEST)
        return take_large(size);
    size_t index = 0;
    while ((size_t)SMALLEST << index < size)
        index++;
    for (arena *each = arenas; each < arenas + MOST_ARENAS; each++) {
        char *start = start_of(each);
        if (!start)
            break;
        void *block =
            take_from(&each->regions[index], start + index * REGION, (size_t)SMALLEST << index);
        if (block)
            return block;
    }
    return NULL;
}

void *cc_private_take_zeroed(size_t size)
{
    void *block = cc_private_take(size);
    return block && size <= LARGEST ? memset(block, 0, size) : block;
}

static arena *arena_of(const void *block)
{
    for (arena *each = arenas; each < arenas + MOST_ARENAS && each->start; each++) {
        if ((uintptr_t)block - (uintptr_t)each->start < WHOLE)
            return each;
    }
    return NULL;
}

/* It reads only the page that the block is on, so another heap's block does no harm. */
__attribute__((no_sanitize("address"))) static size_t large_size(const void *block)
{
    if ((uintptr_t)block % SMALLEST_PAGE != sizeof(large_header))
        return 0;
    const large_header *header = (const large_header *)block - 1;
    return header->mark == mark_for(header) ? header->size : 0;
}

size_t cc_private_size(const void *block)
{
    const arena *home = arena_of(block);
    return home ? (size_t)SMALLEST << ((const char *)block - home->start) / REGION
                : large_size(block);
}

void cc_private_give_back(void *block)
{
    arena *home = arena_of(block);
    if (!home) {
        cc_unmap((large_header *)block - 1, sizeof(large_header) + large_size(block));
        return;
    }
    size_t offset = (size_t)((char *)block - home->start);
    region *to = &home->regions[offset / REGION];
    uint64_t list = to->free_list;
    do {
        atomic_store_explicit((block_link *)block, (uint32_t)list, memory_order_relaxed);
    } while (!atomic_compare_exchange_weak(&to->free_list, &list,
                                           changed(list, (uint32_t)(offset % REGION) + 1)));
}
