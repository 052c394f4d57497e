#include "layer/watch/mem/marks.h"

#include <string.h>

#include "layer/watch/intercept.h"
#include "os/memory.h"

enum {
    MARGIN_BYTE = 0xcb,
    /* In its ticket's page, with room for fields on both sides, and aligned as any object is. */
    JUNK_OFFSET = 0x5c0,
};

#define MARGIN_WORD (UINT64_MAX / 0xff * MARGIN_BYTE)

static _Atomic uint32_t tickets_issued, ticket_holders[CC_TICKETS];

cc_extent cc_extent_of(cc_slot slot)
{
    if (!slot.is_paged)
        return (cc_extent){slot.start, slot.start + slot.size};
    uintptr_t start = (uintptr_t)slot.block->start, within_page = cc_arena.page_size - 1;
    uintptr_t last = start + slot.block->size - (slot.block->size > 0);
    return (cc_extent){(uint8_t *)(start & ~within_page), (uint8_t *)(last | within_page) + 1};
}

bool cc_may_be_protected(const cc_block *block)
{
    return block->size >= cc_arena.page_size ||
           ((uintptr_t)block->start & (cc_arena.page_size - 1)) == 0;
}

static uint8_t *end_of(const cc_block *block)
{
    return block->start + block->size;
}

void cc_mark_margins(cc_slot slot)
{
    cc_extent whole = cc_extent_of(slot);
    cc_libc_memset *fill = CC_REAL(memset);
    fill(whole.start, MARGIN_BYTE, (size_t)(slot.block->start - whole.start));
    fill(end_of(slot.block), MARGIN_BYTE, (size_t)(whole.end - end_of(slot.block)));
}

static uint64_t word_at(const uint8_t *address)
{
    uint64_t word;
    memcpy(&word, address, sizeof word);
    return word;
}

/* The first byte that differs from a word that is repeated from `at` on, or null. */
static const uint8_t *first_change(const uint8_t *at, const uint8_t *end, uint64_t pattern)
{
    const ptrdiff_t step = sizeof pattern;
    while (end - at >= 2 * step && ((word_at(at) ^ pattern) | (word_at(at + step) ^ pattern)) == 0)
        at += 2 * step;
    if (end - at >= step && word_at(at) == pattern)
        at += step;
    for (; at < end; at++, pattern = pattern >> 8 | pattern << 56) {
        if (*at != (uint8_t)pattern)
            return at;
    }
    return NULL;
}

static bool is_packed_and_used(cc_slot slot)
{
    return slot.block && !slot.is_paged && slot.block->state & CC_BLOCK_USED;
}

/* Whether one run of damage crosses the border between two packed slots. */
static bool spills_over(cc_slot lower, cc_slot upper)
{
    return is_packed_and_used(lower) && is_packed_and_used(upper) &&
           upper.start[-1] != MARGIN_BYTE && upper.start[0] != MARGIN_BYTE;
}

static cc_slot above(cc_slot slot)
{
    return cc_slot_at(slot.start + slot.size);
}

static cc_slot below(cc_slot slot)
{
    return cc_slot_at(slot.start - 1);
}

/* A long overrun damages its neighbours too. Finds where it began, and excuses those. */
static cc_slot origin_of_damage(cc_slot slot)
{
    while (spills_over(below(slot), slot) && *end_of(below(slot).block) != MARGIN_BYTE)
        slot = below(slot);
    if (*end_of(slot.block) == MARGIN_BYTE && spills_over(slot, above(slot)))
        slot = above(slot);
    if (spills_over(below(slot), slot))
        below(slot).block->state |= CC_TOLD_OVERRUN;
    for (cc_slot each = slot; spills_over(each, above(each)); each = above(each))
        above(each).block->state |= CC_TOLD_ALL;
    return slot;
}

typedef struct damage {
    const uint8_t *before, *after;
} damage;

static const uint8_t *change_in_margin(cc_slot slot, const uint8_t *start, const uint8_t *end)
{
    bool is_closed =
        start < end && cc_may_be_protected(slot.block) && !cc_is_readable((uintptr_t)start);
    return is_closed ? NULL : first_change(start, end, MARGIN_WORD);
}

static damage damage_to(cc_slot slot)
{
    cc_extent whole = cc_extent_of(slot);
    return (damage){change_in_margin(slot, whole.start, slot.block->start),
                    change_in_margin(slot, end_of(slot.block), whole.end)};
}

bool cc_is_end_damaged(cc_slot slot)
{
    const uint8_t *end = end_of(slot.block);
    return end < cc_extent_of(slot).end && *end != MARGIN_BYTE;
}

void cc_check_margins(cc_slot slot, cc_misuse found)
{
    damage seen = damage_to(slot);
    if (!seen.before && !seen.after)
        return;
    if (!slot.is_paged) {
        slot = origin_of_damage(slot);
        seen = damage_to(slot);
    }
    found.verb = "wrote";
    found.contained = true;
    found.mistake = CC_OVERRUN;
    if (seen.after)
        cc_report_misuse_of(slot.block, seen.after, found);
    found.mistake = CC_UNDERRUN;
    if (seen.before)
        cc_report_misuse_of(slot.block, seen.before, found);
}

static uint64_t junk_of(const cc_block *block)
{
    return (uintptr_t)cc_arena.traps + block->remains * cc_arena.page_size + JUNK_OFFSET;
}

void cc_mark_freed(cc_block *block)
{
    uint32_t ticket = tickets_issued++ % CC_TICKETS;
    atomic_store_explicit(&block->remains, ticket, memory_order_relaxed);
    atomic_store_explicit(&ticket_holders[ticket], cc_block_number(block), memory_order_relaxed);
    uint64_t junk = junk_of(block), *word = (uint64_t *)(void *)block->start;
    for (size_t i = 0, count = block->size / sizeof junk; i < count; i++)
        *word++ = junk;
    for (uint8_t *byte = (uint8_t *)word; byte < end_of(block); byte++, junk >>= 8)
        *byte = (uint8_t)junk;
}

void cc_check_freed(cc_slot slot)
{
    cc_block *block = slot.block;
    const uint8_t *changed = first_change(block->start, end_of(block), junk_of(block));
    if (!changed)
        return;
    cc_misuse found = {CC_STALE_USE, .verb = "wrote", .is_late = true, .contained = true};
    if (spills_over(below(slot), slot))
        cc_check_margins(slot, found);
    cc_report_misuse_of(block, changed, found);
}

bool cc_is_junk_pointer(const void *address)
{
    return cc_is_in_arena(address) && (const uint8_t *)address >= cc_arena.traps;
}

cc_block *cc_source_of_junk(const void *address)
{
    size_t ticket = (size_t)((const uint8_t *)address - cc_arena.traps) / cc_arena.page_size;
    cc_block *block = cc_block_numbered(ticket_holders[ticket]);
    return block->state & CC_BLOCK_FREED && block->remains == ticket ? block : NULL;
}
