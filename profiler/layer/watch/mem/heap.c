#include "layer/watch/mem/heap.h"

#include <errno.h>

#include "layer/core/thread.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/census.h"
#include "layer/watch/mem/marks.h"
#include "layer/watch/mem/ration.h"

enum {
    NEW_BYTE = 0xbe,
    MARGIN = 16, /* which is also malloc's alignment */
    LARGEST = 1 << 29,
    MOST_JUNK = 1 << 20,
    ROOM_FOR_COPIES = 32 << 20,
    MOST_STRAY_PAGES = 4096,
};

CC_THREAD_LOCAL uint16_t cc_current_destroyer;

static atomic_size_t copied_bytes, stray_pages;

static uintptr_t round_up(uintptr_t value, size_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

/* The block is null if there is no room. */
static cc_slot place_on_pages(size_t size, size_t alignment, size_t slot_size, cc_placement where)
{
    cc_slot slot = cc_slot_take(slot_size, true);
    if (!slot.block)
        return slot;
    size_t page = cc_arena.page_size, taken = round_up(size + (size == 0), alignment);
    uintptr_t start = round_up((uintptr_t)slot.start + page, alignment);
    start += where == CC_BEFORE_A_GUARD ? round_up(taken, page) - taken : 0;
    slot.block->start = (uint8_t *)start;
    slot.block->size = (uint32_t)size;
    cc_extent open = cc_extent_of(slot);
    if (cc_open_pages(slot.closure, open.start, (size_t)(open.end - open.start)))
        return slot;
    slot.block->state = 0;
    cc_slot_give_back(slot);
    return (cc_slot){0};
}

static cc_slot place(size_t size, size_t alignment, cc_stack stack)
{
    size_t page = cc_arena.page_size, packed_size = alignment + size + MARGIN;
    size_t paged_size = (alignment > page ? alignment : page) + round_up(size + 1, page) + page;
    cc_closure closure = cc_closure_for(paged_size);
    cc_placement where =
        cc_ration_place(stack, size, closure, packed_size > CC_LARGEST_PACKED_SLOT);
    if (where != CC_PACKED) {
        cc_slot slot = place_on_pages(size, alignment, paged_size, where);
        if (slot.block)
            return slot;
        cc_ration_count_open(closure, -1);
    }
    cc_slot slot = cc_slot_take(packed_size, false);
    if (slot.block) {
        slot.block->start = (uint8_t *)round_up((uintptr_t)slot.start + MARGIN, alignment);
        slot.block->size = (uint32_t)size;
    }
    return slot;
}

/* Junk on fresh pages costs memory and a fault for each, which a large buffer may never need. */
static size_t junk_size(cc_slot slot)
{
    size_t size = slot.block->size, page = cc_arena.page_size;
    if (!slot.is_paged || size <= page)
        return size;
    size = size < MOST_JUNK ? size : MOST_JUNK;
    return cc_ration_allows(size / page) ? size : page;
}

void *cc_heap_allocate(size_t size, size_t alignment, bool zeroed, cc_stack stack)
{
    cc_slot slot = {0};
    if (size <= LARGEST && alignment <= LARGEST)
        slot = place(size, alignment > MARGIN ? alignment : MARGIN, stack);
    cc_block *block = slot.block;
    if (!block)
        return NULL;
    block->allocated = stack;
    cc_mark_margins(slot);
    if (!zeroed)
        CC_REAL(memset)(block->start, NEW_BYTE, junk_size(slot));
    else if (!slot.is_paged)
        CC_REAL(memset)(block->start, 0, size);
    cc_census_add(stack, size);
    atomic_store_explicit(&block->state, CC_BLOCK_LIVE, memory_order_release);
    /* A thread that the layer does not know yet cannot be adopted in a signal handler. */
    if (cc_current_thread) {
        cc_checked(CC_RULE_mem_overrun);
        cc_checked(CC_RULE_mem_underrun);
    }
    return block->start;
}

cc_slot cc_heap_find_live(void *address, const char *function, cc_stack stack)
{
    if (cc_current_thread) {
        cc_checked(CC_RULE_mem_use_after_free);
        cc_checked(CC_RULE_mem_double_free);
        cc_checked(CC_RULE_mem_invalid_free);
    }
    cc_slot slot = cc_slot_at(address);
    cc_block *block = slot.block;
    if (block && block->start == address && block->state & CC_BLOCK_LIVE)
        return slot;
    cc_misuse misuse = {CC_FOREIGN_FREE, function, .object = "a pointer that is far from any block",
                        .stack = stack, .contained = true};
    if (cc_is_junk_pointer(address)) {
        cc_heap_report_access(address, misuse);
    } else if (!block || !(block->state & CC_BLOCK_USED)) {
        cc_report_misuse(misuse);
    } else {
        misuse.mistake = block->start == address ? CC_SECOND_FREE : CC_INNER_FREE;
        cc_report_misuse_of(block, address, misuse);
    }
    return (cc_slot){0};
}

/* Closing discards a block's bytes. With them back, the subject gets past a use after free. */
static uint32_t copy_of(const cc_block *block)
{
    cc_slot copy = {0};
    if (copied_bytes < ROOM_FOR_COPIES)
        copy = cc_slot_take(block->size, false);
    if (!copy.block)
        return 0;
    copied_bytes += copy.size;
    copy.block->state = 0; /* it is no block of the subject's */
    copy.block->start = copy.start;
    CC_REAL(memcpy)(copy.start, block->start, block->size);
    return cc_block_number(copy.block);
}

static void end_quarantine(cc_slot slot)
{
    uint32_t copy_number = slot.is_paged ? atomic_exchange(&slot.block->remains, 0) : 0;
    if (copy_number) {
        cc_slot copy = cc_slot_at(cc_block_numbered(copy_number)->start);
        copied_bytes -= copy.size;
        cc_slot_give_back(copy);
    }
    if (!slot.is_paged)
        cc_check_freed(slot);
    cc_slot_give_back(slot);
}

/* A false return means that the slot cannot be used again. */
static bool bury(cc_slot slot)
{
    cc_block *block = slot.block;
    if (cc_may_be_protected(block) && (slot.is_paged || block->size >= cc_arena.page_size)) {
        uintptr_t start = (uintptr_t)block->start & ~(cc_arena.page_size - 1);
        uintptr_t end = round_up((uintptr_t)block->start + block->size, cc_arena.page_size);
        /* Other blocks may share the outer pages of a packed one. */
        size_t shared = slot.is_paged ? 0 : cc_arena.page_size;
        start += start < (uintptr_t)block->start ? shared : 0;
        end -= end > (uintptr_t)block->start + block->size ? shared : 0;
        cc_open_pages(CC_BY_PROTECTION, (uint8_t *)start, end - start);
    }
    if (slot.is_paged)
        block->remains = copy_of(block);
    else
        cc_mark_freed(block);
    block->state ^= CC_BLOCK_BUSY | CC_BLOCK_FREED;
    if (!slot.is_paged)
        return true;
    if (!cc_close_pages(slot.closure, slot.start, slot.size))
        return false;
    cc_ration_count_open(slot.closure, -1);
    return true;
}

void cc_heap_free(cc_slot slot, const char *function, cc_stack stack)
{
    cc_block *block = slot.block;
    uint16_t state = block->state;
    do {
        if (state & CC_BLOCK_HELD)
            return;
        if (!(state & CC_BLOCK_LIVE)) { /* another thread has come first */
            cc_heap_find_live(block->start, function, stack);
            return;
        }
    } while (!atomic_compare_exchange_weak(&block->state, &state,
                                           state ^ (CC_BLOCK_LIVE | CC_BLOCK_BUSY)));
    int saved_errno = errno;
    block->freed = stack;
    block->destroyer = cc_current_destroyer;
    cc_check_margins(slot, (cc_misuse){.stack = stack, .is_late = true});
    cc_census_remove(block->allocated, block->size);
    cc_slot oldest = bury(slot) ? cc_slot_quarantine(slot) : (cc_slot){0};
    if (oldest.block)
        end_quarantine(oldest);
    errno = saved_errno;
}

/* Opens or closes pages, so that those of a block of that size are open. */
static bool fit_pages(cc_slot slot, size_t size)
{
    uint8_t *end = cc_extent_of(slot).end;
    uint8_t *wanted = (uint8_t *)round_up((uintptr_t)slot.block->start + size, cc_arena.page_size);
    if (wanted > end)
        return cc_open_pages(slot.closure, end, (size_t)(wanted - end));
    return wanted == end || cc_close_pages(slot.closure, wanted, (size_t)(end - wanted));
}

bool cc_heap_resize(cc_slot slot, size_t size, cc_stack stack)
{
    cc_block *block = slot.block;
    size_t room = (size_t)(slot.start + slot.size - block->start), old_size = block->size;
    uint16_t state = CC_BLOCK_LIVE;
    if (size > room - (slot.is_paged ? cc_arena.page_size : MARGIN) ||
        !atomic_compare_exchange_strong(&block->state, &state, CC_BLOCK_BUSY))
        return false;
    int saved_errno = errno;
    cc_check_margins(slot, (cc_misuse){.stack = stack, .is_late = true});
    bool fits = !slot.is_paged || fit_pages(slot, size);
    if (fits) {
        cc_census_remove(block->allocated, old_size);
        cc_census_add(stack, size);
        block->allocated = stack;
        block->size = (uint32_t)size;
        cc_mark_margins(slot);
        if (size > old_size)
            CC_REAL(memset)(block->start + old_size, NEW_BYTE, size - old_size);
    }
    block->state ^= CC_BLOCK_BUSY | CC_BLOCK_LIVE;
    errno = saved_errno;
    return fits;
}

void cc_heap_report_access(const void *address, cc_misuse misuse)
{
    bool is_junk = cc_is_junk_pointer(address);
    cc_block *block = is_junk ? cc_source_of_junk(address) : cc_slot_at(address).block;
    if (!block || !(block->state & (CC_BLOCK_LIVE | CC_BLOCK_FREED))) {
        misuse.mistake = is_junk ? CC_STALE_POINTER : CC_STRAY_USE;
        cc_report_misuse(misuse);
        return;
    }
    ptrdiff_t offset = (const uint8_t *)address - block->start;
    bool is_freed = block->state & CC_BLOCK_FREED;
    if (!is_freed && offset >= 0 && offset < (ptrdiff_t)block->size)
        return;
    misuse.mistake = is_junk      ? CC_STALE_POINTER
                     : is_freed   ? CC_STALE_USE
                     : offset < 0 ? CC_UNDERRUN
                                  : CC_OVERRUN;
    /* The C library's string functions start at an aligned address, which may lie before it. */
    cc_report_misuse_of(block, is_freed && offset < 0 ? block->start : address, misuse);
}

static void revive(cc_slot slot)
{
    cc_extent open = cc_extent_of(slot);
    uint32_t copy = slot.block->remains;
    cc_ration_count_open(slot.closure, 1);
    if (cc_force_open(open.start, (size_t)(open.end - open.start)) && copy)
        CC_REAL(memcpy)(slot.block->start, cc_block_numbered(copy)->start, slot.block->size);
}

bool cc_heap_contain(const void *address)
{
    cc_slot slot = cc_slot_at(address);
    uint16_t state = slot.block ? slot.block->state : 0;
    if (slot.block && !slot.is_paged)
        return true;
    if (slot.block && !(state & (CC_BLOCK_LIVE | CC_BLOCK_BUSY)))
        state = atomic_fetch_or(&slot.block->state, CC_BLOCK_REVIVED);
    if (state & CC_BLOCK_FREED && !(state & CC_BLOCK_REVIVED))
        revive(slot);
    /* A loop that never stops must still crash. */
    if (!(state & (CC_BLOCK_LIVE | CC_BLOCK_FREED)) && stray_pages++ >= MOST_STRAY_PAGES)
        return false;
    uintptr_t page = (uintptr_t)address & ~(cc_arena.page_size - 1);
    return cc_force_open((uint8_t *)page, cc_arena.page_size);
}

void cc_heap_check_all(void)
{
    for (uint32_t number = 1, limit = cc_block_limit(); number < limit; number++) {
        cc_block *block = cc_block_numbered(number);
        uint16_t state = block->state;
        if (!(state & (CC_BLOCK_LIVE | CC_BLOCK_FREED)) ||
            !atomic_compare_exchange_strong(&block->state, &state, state | CC_BLOCK_HELD))
            continue;
        cc_slot slot = cc_slot_at(block->start);
        if (state & CC_BLOCK_LIVE)
            cc_check_margins(slot, (cc_misuse){.is_late = true});
        else if (!slot.is_paged)
            cc_check_freed(slot);
        block->state &= (uint16_t)~CC_BLOCK_HELD;
    }
}
