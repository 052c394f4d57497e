/* Finds a collection's map in a trace, or the reason that there is none. */
#include "trace/render/heap_map.h"

#include <inttypes.h>
#include <stdio.h>

#include "api/api.h"
#include "trace/merge.h"

const char *const cc_generation_names[CC_GENERATIONS] = {"gen0",  "gen1",   "gen2",
                                                         "large", "pinned", "frozen"};

/* The events of one collection's map. They point into the file. */
typedef struct parts {
    cc_buffer blocks;
    cc_event ranges, mappings;
} parts;

typedef struct search {
    cc_heap_map *map;
    uint64_t wanted;
    cc_mapped_collection current;
    parts coming, found;
    bool monitored, finished_any;
} search;

unsigned cc_oldest_collected(const cc_event *started)
{
    cc_field collected = started->fields[0];
    cc_value value;
    unsigned oldest = 0;
    for (unsigned i = 0; i < CC_LARGE_HEAP && cc_field_next(&collected, &value); i++)
        oldest = value.number ? i : oldest;
    return oldest;
}

static void end_map(search *state, const cc_event *mapped)
{
    cc_heap_map *map = state->map;
    cc_buffer_append(&map->collections, &state->current, sizeof state->current);
    if (state->wanted != 0 && state->wanted != state->current.number)
        return;
    cc_buffer_free(&state->found.blocks);
    state->found = state->coming;
    state->coming = (parts){0};
    map->collection = state->current;
    map->collected_status = (uint32_t)mapped->fields[0].value.number;
    map->frozen_status = (uint32_t)mapped->fields[1].value.number;
}

static void take_event(void *context, const cc_event *event)
{
    search *state = context;
    const cc_value *second = &event->fields[1].value;
    switch (event->id) {
    case CC_EVENT_ProfilerReady:
        state->monitored = second->number & COR_PRF_MONITOR_GC;
        break;
    case CC_EVENT_GarbageCollectionStarted:
        state->current =
            (cc_mapped_collection){state->current.number + 1, cc_oldest_collected(event),
                                   second->number == COR_PRF_GC_INDUCED};
        cc_buffer_free(&state->coming.blocks);
        state->coming = (parts){0};
        break;
    case CC_EVENT_GarbageCollectionFinished:
        state->finished_any = true;
        break;
    case CC_EVENT_HeapObjects: {
        const uint8_t *bytes = (const uint8_t *)second->bytes;
        cc_packed_runs block = {bytes, bytes + second->number, event->fields[0].value.number};
        cc_buffer_append(&state->coming.blocks, &block, sizeof block);
        break;
    }
    case CC_EVENT_HeapRanges:
        state->coming.ranges = *event;
        break;
    case CC_EVENT_HeapMappings:
        state->coming.mappings = *event;
        break;
    case CC_EVENT_HeapMapped:
        end_map(state, event);
        break;
    default:
        break;
    }
}

static bool next_row(cc_event *table, cc_value row[4])
{
    for (unsigned i = 0; i < 4; i++) {
        if (!cc_field_next(&table->fields[i], &row[i]))
            return false;
    }
    return true;
}

void cc_heap_take_ranges(const cc_event *event, cc_buffer *ranges)
{
    cc_event table = *event;
    for (cc_value row[4]; next_row(&table, row);) {
        cc_heap_range range = {.generation = (unsigned)row[0].number, .start = row[1].number};
        range.sums = (cc_heap_sums){.used = row[2].number, .reserved = row[3].number};
        /* The objects of a generation that this version does not know count as in no range. */
        if (row[0].number < CC_GENERATIONS && range.sums.used <= UINT64_MAX - range.start)
            cc_buffer_append(ranges, &range, sizeof range);
    }
}

static void take_mappings(cc_event table, cc_buffer *mappings)
{
    uint64_t end = 0;
    for (cc_value row[4]; next_row(&table, row);) {
        /* The system lists some memory twice if a native thread remaps it meanwhile. */
        uint64_t start = row[0].number > end ? row[0].number : end;
        if (row[0].number + row[1].number <= start)
            continue;
        end = row[0].number + row[1].number;
        cc_heap_mapping mapping = {start, end - start, row[2].number, row[3].symbol};
        cc_buffer_append(mappings, &mapping, sizeof mapping);
    }
}

static bool fail(cc_heap_map *map, const char *problem)
{
    (void)snprintf(map->problem, sizeof map->problem, "%s", problem);
    return false;
}

static bool explain_absence(const search *state)
{
    cc_heap_map *map = state->map;
    size_t count = CC_COUNT(&map->collections, cc_mapped_collection);
    if (count > 0) {
        (void)snprintf(map->problem, sizeof map->problem,
                       "collection %" PRIu64 " has no heap map; the last that has one is %" PRIu64,
                       state->wanted,
                       CC_ITEMS(&map->collections, cc_mapped_collection)[count - 1].number);
        return false;
    }
    if (!state->monitored || state->finished_any)
        return fail(map, "no heap events: the heap was not mapped; use record --events heap");
    if (state->current.number > 0 || map->trace->incomplete)
        return fail(map, "no heap events: the recording ended before a collection had finished");
    return fail(map, "no heap events: the heap is mapped at each collection, and the app had none; "
                     "call GC.Collect(), or set DOTNET_GCgen0size=0x100000 to collect sooner");
}

bool cc_heap_map_read(cc_heap_map *map, const cc_trace *trace, uint64_t number)
{
    *map = (cc_heap_map){.trace = trace};
    search state = {.map = map, .wanted = number};
    bool read = cc_trace_each_event(trace, take_event, &state);
    cc_buffer_free(&state.coming.blocks);
    map->blocks = state.found.blocks;
    if (!read || map->collections.failed)
        return fail(map, "out of memory");
    if (map->collection.number == 0)
        return explain_absence(&state);

    cc_heap_take_ranges(&state.found.ranges, &map->ranges);
    take_mappings(state.found.mappings, &map->mappings);
    cc_heap_lay_out(map);
    bool sound = cc_heap_sum_objects(map);
    if (map->blocks.failed || map->ranges.failed || map->by_address.failed ||
        map->mappings.failed || map->types.failed)
        return fail(map, "out of memory");
    return sound || fail(map, "corrupt trace: a heap walk cannot be decoded");
}

void cc_heap_map_free(cc_heap_map *map)
{
    cc_buffer *buffers[] = {&map->collections, &map->blocks,   &map->ranges,
                            &map->by_address,  &map->mappings, &map->types};
    for (size_t i = 0; i < CC_LENGTH(buffers); i++)
        cc_buffer_free(buffers[i]);
}
