/* Lays the walk over the ranges. The runtime reports no free space: it is what no object covers. */
#include <stdlib.h>

#include "base/pattern.h"
#include "trace/render/heap_map.h"
#include "trace/render/print.h"

static uint64_t end_of(const cc_heap_range *range)
{
    return range->start + range->sums.used;
}

static bool holds(const cc_heap_range *range, uint64_t address)
{
    return address - range->start < range->sums.used;
}

static cc_heap_range *range_at(const cc_heap_map *map, uint64_t address)
{
    cc_heap_range **ranges = CC_ITEMS(&map->by_address, cc_heap_range *);
    size_t above = 0;
    for (size_t high = CC_COUNT(&map->by_address, void *); above < high;) {
        size_t middle = above + (high - above) / 2;
        if (ranges[middle]->start <= address)
            above = middle + 1;
        else
            high = middle;
    }
    return above > 0 && holds(ranges[above - 1], address) ? ranges[above - 1] : NULL;
}

typedef enum step {
    TAKEN,
    ENDED,
    CORRUPT
} step;

/* Gives back the memory of the block that the cursor is in. */
static void release(const cc_heap_map *map, const cc_walk_cursor *cursor)
{
    if (cursor->next_block == 0)
        return;
    cc_packed_runs block = CC_ITEMS(&map->blocks, cc_packed_runs)[cursor->next_block - 1];
    const uint8_t *start = block.at - (uintptr_t)block.at % sizeof(uint32_t);
    cc_words words = {.at = (const void *)start};
    words.end = words.at + (size_t)(block.end - start) / sizeof(uint32_t);
    cc_trace_release(map->trace, words);
}

static inline step next_run(const cc_heap_map *map, cc_walk_cursor *cursor, cc_heap_run *run)
{
    if (cursor->rest.count > 0) {
        *run = cursor->rest;
        cursor->rest.count = 0;
        return TAKEN;
    }
    while (cursor->packed.at == cursor->packed.end) {
        release(map, cursor);
        if (cursor->next_block == CC_COUNT(&map->blocks, cc_packed_runs))
            return ENDED;
        cursor->packed = CC_ITEMS(&map->blocks, cc_packed_runs)[cursor->next_block++];
    }
    return cc_run_take(&cursor->packed, run) ? TAKEN : CORRUPT;
}

/* Gives the objects that start past the range back to the cursor. */
static inline void cut_to(const cc_heap_range *range, cc_heap_run *run, cc_walk_cursor *cursor)
{
    if (run->count == 1 || cc_run_end(run) <= end_of(range))
        return;
    uint64_t inside = (end_of(range) - run->start - 1) / cc_object_room(run->size) + 1;
    cursor->rest = *run;
    cursor->rest.count -= inside;
    run->count = inside;
    cursor->rest.start = cc_run_end(run);
}

uint64_t cc_heap_cell_bytes(const cc_heap_range *range)
{
    return range->sums.used ? (range->sums.used - 1) / CC_RANGE_CELLS + 1 : 0;
}

static void add_gap(cc_heap_range *range, uint64_t end)
{
    if (end <= range->walked_to || range->after_unsized)
        return;
    uint64_t size = end - range->walked_to;
    range->sums.gaps++;
    range->sums.free += size;
    if (size > range->sums.largest_gap)
        range->sums.largest_gap = size;
    uint64_t cell_bytes = cc_heap_cell_bytes(range);
    for (uint64_t at = range->walked_to - range->start; size > 0 && cell_bytes > 0;) {
        uint64_t room = cell_bytes - at % cell_bytes;
        uint64_t part = size < room ? size : room;
        range->free_in_cell[at / cell_bytes] += part;
        at += part;
        size -= part;
    }
}

static void add_to_range(cc_heap_range *range, const cc_heap_run *run, const cc_walk_cursor *after)
{
    if (range->sums.objects == 0) {
        range->first = *after;
        range->first.rest = *run;
        range->first.rest.count += after->rest.count;
    }
    if (run->start != range->walked_to)
        add_gap(range, run->start);
    range->walked_to = cc_run_end(run);
    range->after_unsized = run->size == 0;
    range->sums.objects += run->count;
    range->sums.object_bytes += range->walked_to - run->start;
}

static void add_to_type(cc_heap_map *map, cc_map *places, const cc_heap_run *run)
{
    uint64_t key = (uint64_t)run->type + 1;
    uint64_t place = cc_map_get(places, key);
    if (place == 0) {
        cc_buffer_append(&map->types, &(cc_type_total){.type = run->type}, sizeof(cc_type_total));
        place = CC_COUNT(&map->types, cc_type_total);
        map->types.failed |= !cc_map_put(places, key, place);
        if (map->types.failed)
            return;
    }
    cc_type_total *total = &CC_ITEMS(&map->types, cc_type_total)[place - 1];
    total->objects += run->count;
    total->bytes += cc_run_end(run) - run->start;
}

static void add_sums(cc_heap_sums *to, const cc_heap_sums *part)
{
    to->used += part->used;
    to->committed += part->committed;
    to->reserved += part->reserved;
    to->objects += part->objects;
    to->object_bytes += part->object_bytes;
    to->gaps += part->gaps;
    to->free += part->free;
    to->largest_gap = part->largest_gap > to->largest_gap ? part->largest_gap : to->largest_gap;
    to->open_ended |= part->open_ended;
}

static int compare_totals(const void *first, const void *second)
{
    const cc_type_total *a = first, *b = second;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? 1 : -1;
    return (a->type > b->type) - (a->type < b->type);
}

bool cc_heap_sum_objects(cc_heap_map *map)
{
    cc_map places = {0};
    cc_walk_cursor cursor = {0};
    cc_heap_range *range = NULL;
    step last;
    for (cc_heap_run run; (last = next_run(map, &cursor, &run)) == TAKEN;) {
        if (!range || !holds(range, run.start))
            range = range_at(map, run.start);
        if (range) {
            cut_to(range, &run, &cursor);
            add_to_range(range, &run, &cursor);
        } else {
            map->unplaced += run.count;
        }
        map->unsized += run.size == 0;
        add_to_type(map, &places, &run);
    }
    cc_map_free(&places);

    for (size_t i = 0; i < CC_COUNT(&map->ranges, cc_heap_range); i++) {
        range = &CC_ITEMS(&map->ranges, cc_heap_range)[i];
        add_gap(range, end_of(range));
        add_sums(&map->generations[range->generation], &range->sums);
        if (range->generation != CC_FROZEN_HEAP)
            add_sums(&map->total, &range->sums);
    }
    if (map->types.size > 0)
        qsort(map->types.data, CC_COUNT(&map->types, cc_type_total), sizeof(cc_type_total),
              compare_totals);
    return last == ENDED;
}

static bool next_in(const cc_heap_map *map, const cc_heap_range *range, cc_walk_cursor *cursor,
                    cc_heap_run *run)
{
    if (range->sums.objects == 0 || next_run(map, cursor, run) != TAKEN ||
        !holds(range, run->start))
        return false;
    cut_to(range, run, cursor);
    return true;
}

bool cc_heap_object_at(const cc_heap_map *map, uint64_t address, cc_heap_run *object)
{
    const cc_heap_range *range = range_at(map, address);
    if (!range)
        return false;
    for (cc_walk_cursor cursor = range->first; next_in(map, range, &cursor, object);) {
        bool inside = address > object->start && address < cc_run_end(object);
        if (address == object->start ||
            (inside && (address - object->start) % cc_object_room(object->size) == 0)) {
            object->start = address;
            object->count = 1;
            return true;
        }
    }
    return false;
}

void cc_heap_print_type(cc_buffer *out, const cc_heap_map *map, uint32_t type)
{
    if (type == 0)
        cc_buffer_puts(out, "?");
    else
        cc_print_symbol(out, map->trace, type);
}

bool cc_heap_type_is_chosen(const cc_heap_map *map, uint32_t type, const char *patterns)
{
    if (!patterns)
        return true;
    cc_buffer name = {0};
    cc_heap_print_type(&name, map, type);
    bool chosen = cc_patterns_match(patterns, cc_buffer_text(&name));
    cc_buffer_free(&name);
    return chosen;
}

/* Matches each type once. */
static bool is_chosen(const cc_heap_map *map, uint32_t type, const char *patterns, cc_map *known)
{
    enum {
        NO = 1,
        YES
    };
    uint64_t answer = cc_map_get(known, (uint64_t)type + 1);
    if (answer == 0) {
        answer = cc_heap_type_is_chosen(map, type, patterns) ? YES : NO;
        cc_map_put(known, (uint64_t)type + 1, answer);
    }
    return answer == YES;
}

static uint64_t list_chosen(const cc_heap_map *map, const cc_heap_range *range,
                            cc_walk_choice choice, void (*visit)(void *, const cc_heap_run *),
                            void *context)
{
    uint64_t left_out = 0;
    cc_map known = {0};
    cc_walk_cursor cursor = range->first;
    for (cc_heap_run run; next_in(map, range, &cursor, &run);) {
        if (!is_chosen(map, run.type, choice.types, &known))
            continue;
        if (choice.lines == 0) {
            left_out += run.count;
        } else {
            choice.lines--;
            visit(context, &run);
        }
    }
    release(map, &cursor);
    cc_map_free(&known);
    return left_out;
}

uint64_t cc_heap_list_range(const cc_heap_map *map, const cc_heap_range *range,
                            cc_walk_choice choice, void (*visit)(void *, const cc_heap_run *),
                            void *context)
{
    if (choice.types)
        return list_chosen(map, range, choice, visit, context);
    uint64_t listed = 0, at = range->start;
    cc_walk_cursor cursor = range->first;
    for (bool more = true; more && choice.lines > 0;) {
        cc_heap_run run;
        more = next_in(map, range, &cursor, &run);
        uint64_t next = more ? run.start : end_of(range);
        if (next > at) {
            visit(context, &(cc_heap_run){.start = at, .size = next - at});
            choice.lines--;
        }
        if (more && choice.lines > 0) {
            visit(context, &run);
            choice.lines--;
            listed += run.count;
            at = run.size ? cc_run_end(&run) : UINT64_MAX;
        }
    }
    release(map, &cursor);
    return range->sums.objects - listed;
}
