/* The address space of the watched heap. It is cut into slots, each for one block at a time, and
 * an address tells its slot. What is known of a block lies elsewhere, out of an overrun's reach.
 * Nothing here takes a lock, so it is safe in a signal handler and after a fork. */
#pragma once

#include <stdatomic.h>

#include "layer/watch/mem/pages.h"
#include "os/stacks/stacks.h"

/* The bits of a block's state. */
enum {
    CC_BLOCK_BUSY = 1 << 0, /* being allocated or freed */
    CC_BLOCK_LIVE = 1 << 1,
    CC_BLOCK_FREED = 1 << 2,
    CC_BLOCK_USED = CC_BLOCK_BUSY | CC_BLOCK_LIVE | CC_BLOCK_FREED,
    CC_BLOCK_HELD = 1 << 3,    /* being examined as the process ends */
    CC_BLOCK_REVIVED = 1 << 4, /* opened after a fault, and so never used again */
    /* What has been reported of it. */
    CC_TOLD_OVERRUN = 1 << 5,
    CC_TOLD_UNDERRUN = 1 << 6,
    CC_TOLD_STALE = 1 << 7,
    CC_TOLD_ALL = CC_TOLD_OVERRUN | CC_TOLD_UNDERRUN | CC_TOLD_STALE,
};

typedef struct cc_block {
    uint8_t *start;
    uint32_t size;
    cc_stack allocated, freed;
    /* Once it is freed. With pages, the number of a copy of it; without, its junk's ticket. */
    _Atomic uint32_t remains;
    _Atomic uint32_t next; /* in a list of free slots */
    _Atomic uint16_t state;
    uint16_t destroyer; /* the static object whose destructor freed it, or 0 */
} cc_block;

typedef struct cc_slot {
    cc_block *block; /* null if there is no such slot */
    uint8_t *start;
    size_t size;
    uint8_t class;
    bool is_paged; /* it is whole pages, and those that its block does not use are closed */
    cc_closure closure;
} cc_slot;

enum {
    CC_LARGEST_PACKED_SLOT = 128 << 10,
    CC_TICKETS = 1 << 17,
    CC_MOST_BLOCKS = 1 << 23,
};

extern struct cc_arena {
    uintptr_t start;
    size_t size, page_size;
    uint8_t *traps; /* a closed page for each ticket, at the end */
} cc_arena;

static inline bool cc_is_in_arena(const void *address)
{
    return (uintptr_t)address - cc_arena.start < cc_arena.size;
}

bool cc_slots_start(void);

/* A slot of at least that size, whose block is CC_BLOCK_BUSY. */
cc_slot cc_slot_take(size_t size, bool paged);
/* How pages would be closed in a slot of that size. */
cc_closure cc_closure_for(size_t size);
/* Keeps a slot from use for a while. Returns the one whose time is up, to be given back. */
cc_slot cc_slot_quarantine(cc_slot slot);
void cc_slot_give_back(cc_slot slot);

cc_slot cc_slot_at(const void *address);

/* Blocks are numbered from 1, below the limit. */
uint32_t cc_block_number(const cc_block *block);
cc_block *cc_block_numbered(uint32_t number);
uint32_t cc_block_limit(void);
