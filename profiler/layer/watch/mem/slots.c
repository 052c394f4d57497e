#include "layer/watch/mem/slots.h"

#include "os/file.h"
#include "os/memory.h"

#define PACKED_AREA ((size_t)4 << 30)
#define PAGED_AREA ((size_t)8 << 30)

enum {
    SPAN = 256 << 10,    /* holds slots of one class, or a part of one large slot */
    PACKED_CLASSES = 24, /* 48, 64, 96, 128, ... */
    PAGED_CLASSES = 17,  /* 16 KiB to 1 GiB */
    CLASSES = PACKED_CLASSES + PAGED_CLASSES,
    SMALLEST_PAGED = 16 << 10,
    /* For each class. A closed slot takes address space, and no memory. */
    MOST_QUARANTINED = 1 << 15,
    PACKED_QUARANTINE = 1 << 20,
    PAGED_QUARANTINE = 256 << 20,
    INVERSE_BITS = 40, /* enough to be exact within a span */
    LOOK_AHEAD = 3,
    CACHE_LINE = 64,
    MOST_PREFETCHED = 1024,
};

typedef struct span {
    uint32_t first_span;          /* of those that were carved with it */
    _Atomic uint32_t first_block; /* 0 until it is carved */
    uint32_t size;                /* of a slot */
    uint8_t class;
    uint64_t inverse; /* of the size, which saves a division; 0 if there is one slot */
} span;

typedef struct size_class {
    /* The low half is a block's number. The high half counts changes, so that a thread notices if
     * the first slot was taken and came back while it looked. */
    _Atomic uint64_t free_list;
    _Atomic uint32_t arrivals;
    _Atomic uint32_t quarantine[MOST_QUARANTINED];
} size_class;

struct cc_arena cc_arena;

static span spans[(PACKED_AREA + PAGED_AREA) / SPAN];
static size_class classes[CLASSES];
static cc_block *blocks;
static atomic_size_t blocks_used = 1, packed_used, paged_used;
static cc_closure best_closure;

bool cc_slots_start(void)
{
    size_t size = PACKED_AREA + PAGED_AREA + CC_TICKETS * cc_page_size();
    uint8_t *start = cc_reserve_pages(size);
    blocks = start ? cc_pages_take(CC_MOST_BLOCKS * sizeof *blocks) : NULL;
    if (!blocks)
        return false;
    cc_prefer_huge_pages(start, PACKED_AREA);
    cc_prefer_huge_pages(blocks, CC_MOST_BLOCKS * sizeof *blocks);
    best_closure = cc_choose_closure();
    cc_arena = (struct cc_arena){(uintptr_t)start, size, cc_page_size(),
                                 .traps = start + PACKED_AREA + PAGED_AREA};
    return true;
}

static size_t size_of(unsigned class)
{
    if (class >= PACKED_CLASSES)
        return (size_t)SMALLEST_PAGED << (class - PACKED_CLASSES);
    return (size_t)(class % 2 ? 64 : 48) << class / 2;
}

static unsigned bits_for(size_t size)
{
    return 64 - (unsigned)__builtin_clzll((size - 1) | 1);
}

/* A region takes an entry in the page tables for each page, which is too slow for a large slot. */
cc_closure cc_closure_for(size_t size)
{
    return size <= SPAN ? best_closure : CC_BY_PROTECTION;
}

cc_slot cc_slot_at(const void *address)
{
    size_t offset = (uintptr_t)address - cc_arena.start;
    if (offset >= PACKED_AREA + PAGED_AREA || spans[offset / SPAN].first_block == 0)
        return (cc_slot){0};
    const span *holder = &spans[offset / SPAN];
    size_t first = (size_t)holder->first_span * SPAN, size = holder->size;
    size_t index = (offset - first) * holder->inverse >> INVERSE_BITS;
    if (index > 0 && (index + 1) * size > SPAN)
        return (cc_slot){0};
    return (cc_slot){&blocks[holder->first_block + index],
                     (uint8_t *)cc_arena.start + first + index * size,
                     size,
                     holder->class,
                     .is_paged = holder->class >= PACKED_CLASSES,
                     .closure = cc_closure_for(size)};
}

static uint64_t changed(uint64_t list, uint32_t first)
{
    return ((list >> 32) + 1) << 32 | first;
}

static void add_to_free_list(unsigned class, cc_block *first, cc_block *last)
{
    _Atomic uint64_t *head = &classes[class].free_list;
    uint64_t list = *head;
    do {
        atomic_store_explicit(&last->next, (uint32_t)list, memory_order_relaxed);
    } while (!atomic_compare_exchange_weak(head, &list, changed(list, cc_block_number(first))));
}

/* Returns SIZE_MAX if there is not that much left. */
static size_t claim(atomic_size_t *used, size_t amount, size_t most)
{
    size_t before = *used;
    while (amount <= most - before) {
        if (atomic_compare_exchange_weak(used, &before, before + amount))
            return before;
    }
    return SIZE_MAX;
}

/* The kernel gives a huge page only if all of it is open. */
static bool open_packed(size_t offset, size_t length)
{
    size_t end = (offset + length + CC_HUGE_PAGE - 1) / CC_HUGE_PAGE * CC_HUGE_PAGE;
    return cc_open_pages(CC_BY_PROTECTION, (uint8_t *)cc_arena.start + offset, end - offset);
}

static bool carve(unsigned class)
{
    bool paged = class >= PACKED_CLASSES;
    size_t size = size_of(class), length = size > SPAN ? size : SPAN, count = length / size;
    size_t offset =
        paged ? claim(&paged_used, length, PAGED_AREA) : claim(&packed_used, length, PACKED_AREA);
    size_t first = offset == SIZE_MAX ? SIZE_MAX : claim(&blocks_used, count, CC_MOST_BLOCKS);
    if (first == SIZE_MAX)
        return false;
    offset += paged ? PACKED_AREA : 0;
    uint8_t *start = (uint8_t *)cc_arena.start + offset;
    if (!(paged ? cc_prepare_pages(cc_closure_for(size), start, length)
                : open_packed(offset, length)))
        return false;
    for (size_t i = 0; i < count; i++)
        blocks[first + i] = (cc_block){start + i * size, .next = (uint32_t)(first + i + 1)};
    for (span *each = &spans[offset / SPAN]; each < &spans[(offset + length) / SPAN]; each++) {
        each->first_span = (uint32_t)(offset / SPAN);
        each->class = (uint8_t) class;
        each->size = (uint32_t)size;
        each->inverse = count > 1 ? (UINT64_C(1) << INVERSE_BITS) / size + 1 : 0;
        each->first_block = (uint32_t)first;
    }
    add_to_free_list(class, &blocks[first], &blocks[first + count - 1]);
    return true;
}

cc_slot cc_slot_take(size_t size, bool paged)
{
    unsigned class = paged ? PACKED_CLASSES : 0, limit = paged ? CLASSES : PACKED_CLASSES;
    class += !paged && size > 64 ? 2 * (bits_for(size) - bits_for(64)) : 0;
    while (class < limit && size_of(class) < size)
        class ++;
    while (class < limit) {
        _Atomic uint64_t *head = &classes[class].free_list;
        uint64_t list = *head;
        cc_block *block = &blocks[(uint32_t)list];
        if (block == blocks && !carve(class))
            break;
        if (block == blocks ||
            !atomic_compare_exchange_weak(head, &list, changed(list, block->next)))
            continue;
        uint16_t state = block->state & (uint16_t) ~(CC_BLOCK_REVIVED | CC_BLOCK_HELD);
        if (atomic_compare_exchange_strong(&block->state, &state, CC_BLOCK_BUSY))
            return cc_slot_at(block->start);
    }
    return (cc_slot){0};
}

cc_slot cc_slot_quarantine(cc_slot slot)
{
    uint32_t room =
        (uint32_t)(slot.is_paged ? PAGED_QUARANTINE : PACKED_QUARANTINE) >> bits_for(slot.size);
    room = room < 1 ? 1 : room > MOST_QUARANTINED ? MOST_QUARANTINED : room;
    size_class *class = &classes[slot.class];
    uint32_t place = class->arrivals++;
    uint32_t oldest =
        atomic_exchange(&class->quarantine[place & (room - 1)], cc_block_number(slot.block));
    /* Whoever frees next will read those blocks, which have long left the cache. */
    __builtin_prefetch(&blocks[class->quarantine[(place + 2 * LOOK_AHEAD) & (room - 1)]]);
    const cc_block *soon = &blocks[class->quarantine[(place + LOOK_AHEAD) & (room - 1)]];
    for (size_t at = 0; !slot.is_paged && at < slot.size && at < MOST_PREFETCHED; at += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)soon->start + at));
    return oldest ? cc_slot_at(blocks[oldest].start) : (cc_slot){0};
}

void cc_slot_give_back(cc_slot slot)
{
    add_to_free_list(slot.class, slot.block, slot.block);
}

uint32_t cc_block_number(const cc_block *block)
{
    return (uint32_t)(block - blocks);
}

cc_block *cc_block_numbered(uint32_t number)
{
    return &blocks[number];
}

uint32_t cc_block_limit(void)
{
    return (uint32_t)blocks_used;
}
