/* A rewriter keeps most of the old instructions, in their order. So the truth is one of the longest
 * common subsequences of the two bodies, and a pair is certain if it is in them all. */
#include "il/counterpart.h"

#include <stdlib.h>

#include "base/map.h"
#include "il/raw.h"

enum {
    MOST_COMPARISONS = 1 << 22
};

#define NONE SIZE_MAX

typedef struct item {
    uint64_t meaning;
    size_t index; /* among all of the body's instructions */
} item;

typedef struct side {
    cc_buffer instructions; /* of cc_il_raw_instruction */
    cc_map counts;          /* of each meaning */
    cc_buffer shared;       /* of item: the instructions that may be in both bodies */
} side;

static const cc_il_raw_instruction *instruction_at(const side *of, size_t index)
{
    return index < CC_COUNT(&of->instructions, cc_il_raw_instruction)
               ? &CC_ITEMS(&of->instructions, cc_il_raw_instruction)[index]
               : NULL;
}

static bool is(const side *of, size_t index, cc_il_opcode opcode)
{
    const cc_il_raw_instruction *instruction = instruction_at(of, index);
    return instruction && cc_il_spelt_out(instruction).opcode == opcode;
}

static void read_side(const uint8_t *body, size_t size, side *into)
{
    cc_il_header header;
    cc_il_read_code(body, size, &header, &into->instructions);
    for (size_t i = 0; instruction_at(into, i); i++) {
        uint64_t meaning = cc_il_meaning(instruction_at(into, i));
        into->shared.failed |=
            !cc_map_put(&into->counts, meaning, cc_map_get(&into->counts, meaning) + 1);
    }
}

/* A wrapper replaces every `ret`, and adds one of its own. */
static void find_shared(side *own, const side *other)
{
    for (size_t i = 0; instruction_at(own, i); i++) {
        item each = {cc_il_meaning(instruction_at(own, i)), i};
        uint64_t theirs = cc_map_get(&other->counts, each.meaning);
        if (is(own, i, CC_IL_RET) ? theirs == cc_map_get(&own->counts, each.meaning) : theirs > 0)
            cc_buffer_append(&own->shared, &each, sizeof each);
    }
}

/* Some items, read from the first or from the last. */
typedef struct run {
    const item *items;
    size_t count;
    bool backwards;
} run;

static uint64_t meaning_at(run of, size_t place)
{
    return of.items[of.backwards ? of.count - 1 - place : place].meaning;
}

/* lengths[n], which start as 0, get that of the longest common subsequence of all of `new` and the
 * first n of `old`. */
static void measure(run new, run old, uint32_t *lengths)
{
    for (size_t j = 0; j < new.count; j++) {
        uint64_t meaning = meaning_at(new, j);
        for (uint32_t n = 1, diagonal = 0; n <= old.count; n++) {
            uint32_t above = lengths[n], left = lengths[n - 1];
            lengths[n] =
                meaning_at(old, n - 1) == meaning ? diagonal + 1 : (above > left ? above : left);
            diagonal = above;
        }
    }
}

static size_t pair_by_lengths(run before, uint64_t meaning, run after, run old)
{
    uint32_t *heads = calloc(2 * (old.count + 1), sizeof *heads);
    if (!heads)
        return NONE;
    uint32_t *tails = heads + old.count + 1, without = 0, with = 0;
    measure(before, old, heads);
    measure(after, (run){old.items, old.count, true}, tails);
    size_t found = NONE;
    for (size_t n = 0; n <= old.count; n++) {
        if (heads[n] + tails[old.count - n] > without)
            without = heads[n] + tails[old.count - n];
        if (n == old.count || old.items[n].meaning != meaning)
            continue;
        uint32_t length = heads[n] + 1 + tails[old.count - n - 1];
        found = length > with ? n : length == with ? NONE : found;
        with = length > with ? length : with;
    }
    free(heads);
    return with > without ? found : NONE;
}

/* How many of `old` are found in `new`, in order and with none left out. */
static size_t count_embedded(run new, run old)
{
    size_t found = 0;
    for (size_t j = 0; j < new.count &&found < old.count; j++)
        found += meaning_at(new, j) == meaning_at(old, found);
    return found;
}

/* The same answer in linear time where nothing was removed, which is usual. Otherwise it gives up
 * on a huge body. */
static size_t pair(run before, uint64_t meaning, run after, run old)
{
    size_t head = count_embedded(before, old);
    size_t tail = count_embedded(after, (run){old.items, old.count, true});
    if (head + tail >= old.count)
        return NONE;
    if (head + tail + 1 == old.count && old.items[head].meaning == meaning)
        return head;
    bool is_huge = before.count + after.count > MOST_COMPARISONS / old.count;
    return is_huge ? NONE : pair_by_lengths(before, meaning, after, old);
}

static size_t certain_index(const side *new, size_t index, const side *old)
{
    const item *items = CC_ITEMS(&new->shared, item);
    size_t count = CC_COUNT(&new->shared, item), place = 0;
    while (place < count && items[place].index != index)
        place++;
    if (place == count)
        return NONE;
    run all = {CC_ITEMS(&old->shared, item), .count = CC_COUNT(&old->shared, item)};
    size_t found = pair((run){items, .count = place}, items[place].meaning,
                        (run){items + place + 1, count - place - 1, true}, all);
    return found == NONE ? NONE : all.items[found].index;
}

/* For `leave` or `stloc; leave` directly after the instruction that a `ret` followed. */
static size_t replaced_return(const side *new, size_t index, const side *old)
{
    bool stores = is(new, index, CC_IL_STLOC);
    if (!is(new, index + stores, CC_IL_LEAVE))
        return NONE;
    size_t previous = certain_index(new, index - 1, old);
    if (previous == NONE && !stores && is(new, index - 1, CC_IL_STLOC))
        previous = certain_index(new, index - 2, old);
    return previous != NONE && is(old, previous + 1, CC_IL_RET) ? previous + 1 : NONE;
}

static bool has_failed(const side *one)
{
    return one->instructions.failed || one->shared.failed;
}

static void free_side(side *one)
{
    cc_buffer_free(&one->instructions);
    cc_map_free(&one->counts);
    cc_buffer_free(&one->shared);
}

uint32_t cc_il_counterpart(const uint8_t *new_body, size_t new_size, uint32_t offset,
                           const uint8_t *old_body, size_t old_size)
{
    side new = {0}, old = {0};
    read_side(new_body, new_size, &new);
    read_side(old_body, old_size, &old);
    find_shared(&new, &old);
    find_shared(&old, &new);
    size_t index = cc_il_index_of(&new.instructions, offset), found = NONE;
    if (!has_failed(&new) && !has_failed(&old)) {
        found = certain_index(&new, index, &old);
        found = found == NONE ? replaced_return(&new, index, &old) : found;
    }
    uint32_t old_offset = found == NONE ? CC_IL_NOWHERE : instruction_at(&old, found)->offset;
    free_side(&new);
    free_side(&old);
    return old_offset;
}
