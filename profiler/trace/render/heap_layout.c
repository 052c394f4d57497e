/* What the ranges tell by their order and their places, and the mappings by their access. */
#include <stdlib.h>
#include <string.h>

#include "trace/render/heap_map.h"

static size_t collected_ranges(const cc_heap_map *map)
{
    size_t count = 0;
    while (count < CC_COUNT(&map->ranges, cc_heap_range) &&
           CC_ITEMS(&map->ranges, cc_heap_range)[count].generation != CC_FROZEN_HEAP)
        count++;
    return count;
}

/* No range says whose it is, but the collector lists heap after heap, each from its pinned
 * generation down to 0. A list of any other shape gets no owners. */
static void find_heaps(cc_heap_map *map)
{
    cc_heap_range *ranges = CC_ITEMS(&map->ranges, cc_heap_range);
    bool in_order = true;
    unsigned before = 0;
    size_t collected = collected_ranges(map);
    for (size_t i = 0; i < collected; i++) {
        unsigned generation = ranges[i].generation;
        bool begins_heap = before == 0 && generation == CC_PINNED_HEAP;
        /* A segment with nothing in generation 2 has no range for it. */
        bool goes_on = generation == before || generation + 1 == before ||
                       (before == CC_LARGE_HEAP && generation == 1);
        in_order = in_order && (begins_heap || (goes_on && i > 0));
        map->heaps += begins_heap;
        ranges[i].heap = map->heaps - 1;
        before = generation;
    }
    if (!in_order || before != 0)
        map->heaps = 0;
    for (size_t i = map->heaps ? collected : 0; i < CC_COUNT(&map->ranges, cc_heap_range); i++)
        ranges[i].heap = CC_NO_HEAP;
}

static bool runs_into(const cc_heap_range *range, const cc_heap_range *next)
{
    return range->generation < CC_LARGE_HEAP && range->generation == next->generation + 1 &&
           range->start + range->sums.used == next->start;
}

/* Each region starts with a header and has one generation, so only in a segment do two touch. */
static void find_segments(cc_heap_map *map)
{
    cc_heap_range *ranges = CC_ITEMS(&map->ranges, cc_heap_range);
    size_t count = CC_COUNT(&map->ranges, cc_heap_range);
    bool classic = false;
    for (size_t i = 1; i < count; i++) {
        bool shared = runs_into(&ranges[i - 1], &ranges[i]);
        ranges[i].segment = ranges[i - 1].segment + !shared;
        classic |= shared;
    }
    map->layout = classic ? "segments" : collected_ranges(map) > 0 ? "regions" : "unknown";
    /* For a segment that is all generation 2, the runtime gives what is used as what is reserved.
     */
    for (size_t i = 0; classic && i < count; i++)
        ranges[i].sums.open_ended = ranges[i].generation == 2 &&
                                    ranges[i].sums.reserved == ranges[i].sums.used &&
                                    !(i + 1 < count && runs_into(&ranges[i], &ranges[i + 1]));
}

/* The collector reserves memory with no access, and commits it by giving access. */
static uint64_t committed_in(const cc_heap_map *map, uint64_t start, uint64_t end)
{
    const cc_heap_mapping *mappings = CC_ITEMS(&map->mappings, cc_heap_mapping);
    size_t count = CC_COUNT(&map->mappings, cc_heap_mapping);
    size_t first = 0;
    for (size_t high = count; first < high;) {
        size_t middle = first + (high - first) / 2;
        if (mappings[middle].start + mappings[middle].size <= start)
            first = middle + 1;
        else
            high = middle;
    }
    uint64_t committed = 0;
    for (size_t i = first; i < count && mappings[i].start < end; i++) {
        uint64_t from = mappings[i].start, to = from + mappings[i].size;
        if (mappings[i].accessible)
            committed += (to < end ? to : end) - (from > start ? from : start);
    }
    return committed;
}

static int compare_places(const void *first, const void *second)
{
    const cc_heap_range *a = *(cc_heap_range *const *)first;
    const cc_heap_range *b = *(cc_heap_range *const *)second;
    return (a->start > b->start) - (a->start < b->start);
}

void cc_heap_lay_out(cc_heap_map *map)
{
    find_heaps(map);
    find_segments(map);
    for (size_t i = 0; i < CC_COUNT(&map->ranges, cc_heap_range); i++) {
        cc_heap_range *range = &CC_ITEMS(&map->ranges, cc_heap_range)[i];
        range->sums.committed =
            committed_in(map, range->start, range->start + range->sums.reserved);
        range->walked_to = range->start;
        if (range->sums.used > 0)
            cc_buffer_append(&map->by_address, &range, sizeof(void *));
    }
    if (map->by_address.size > 0)
        qsort(map->by_address.data, CC_COUNT(&map->by_address, void *), sizeof(void *),
              compare_places);
}

enum {
    COLLECTED,
    FROZEN,
    FILES,
    SHARED,
    MALLOC,
    STACK,
    OTHER
};

static unsigned use_of(const cc_name *name)
{
    static const struct {
        const char *prefix;
        unsigned use;
    } known[] = {
        {"/memfd:", SHARED}, {"/dev/shm/", SHARED}, {"/", FILES},  {"[heap]", MALLOC},
        {"[stack]", STACK},  {"[shared]", SHARED},  {"\\", FILES}, /* the last two are Windows' */
    };
    for (size_t i = 0; name->text && i < CC_LENGTH(known); i++) {
        size_t size = strlen(known[i].prefix);
        if (name->size >= size && memcmp(name->text, known[i].prefix, size) == 0)
            return known[i].use;
    }
    return OTHER;
}

static void move_out(cc_address_use *from, cc_address_use *to, const cc_heap_sums *sums)
{
    to->committed = sums->committed;
    to->reserved = sums->reserved;
    from->committed -= sums->committed < from->committed ? sums->committed : from->committed;
    from->reserved -= sums->reserved < from->reserved ? sums->reserved : from->reserved;
}

void cc_heap_address_uses(const cc_heap_map *map, cc_address_use uses[CC_ADDRESS_USES])
{
    static const char *const names[CC_ADDRESS_USES] = {
        [COLLECTED] = "collected heaps",
        [FROZEN] = "frozen heap",
        [FILES] = "libraries and other files",
        [SHARED] = "shared memory, such as JIT code",
        [MALLOC] = "malloc's main arena",
        [STACK] = "main stack",
        [OTHER] = "other: spare regions, GC tables, stacks, arenas",
    };
    for (size_t i = 0; i < CC_ADDRESS_USES; i++)
        uses[i] = (cc_address_use){.name = names[i]};
    for (size_t i = 0; i < CC_COUNT(&map->mappings, cc_heap_mapping); i++) {
        const cc_heap_mapping *mapping = &CC_ITEMS(&map->mappings, cc_heap_mapping)[i];
        cc_address_use *use = &uses[use_of(cc_trace_name_of(map->trace, mapping->name))];
        use->reserved += mapping->size;
        use->committed += mapping->accessible ? mapping->size : 0;
    }
    /* The heaps' mappings have no name. */
    move_out(&uses[OTHER], &uses[COLLECTED], &map->total);
    move_out(&uses[OTHER], &uses[FROZEN], &map->generations[CC_FROZEN_HEAP]);
}
