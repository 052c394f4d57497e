#include "trace/render/heap_follow.h"

#include "trace/merge.h"

const char *const cc_fate_names[] = {"found", "moved", "survived", "not collected", "died"};

typedef struct pursuit {
    cc_buffer *steps;
    uint64_t first_collection;
    cc_object_step now;
    bool ended;
} pursuit;

static void begin_collection(pursuit *state, const cc_event *started)
{
    cc_object_step *now = &state->now;
    if (++now->collection <= state->first_collection)
        return;
    unsigned oldest = cc_oldest_collected(started);
    bool condemned = oldest == 2 ? now->generation < CC_FROZEN_HEAP : now->generation <= oldest;
    /* What is collected, and then reported in no range, is dead. */
    now->fate = condemned ? CC_DIED : CC_NOT_COLLECTED;
}

/* The first field is where each range was, the last but one where it is, and the last its length.
 */
static void take_survivors(cc_object_step *now, const cc_event *batch)
{
    unsigned last = cc_event_types[batch->id].field_count - 1;
    cc_field olds = batch->fields[0], news = batch->fields[last - 1], lengths = batch->fields[last];
    cc_value old, new, length;
    /* Once is enough: the new address may lie in another range's old place. */
    while ((now->fate == CC_DIED || now->fate == CC_NOT_COLLECTED) && cc_field_next(&olds, &old) &&
           cc_field_next(&news, &new) && cc_field_next(&lengths, &length)) {
        if (now->address - old.number < length.number) {
            now->address += new.number - old.number;
            now->fate = new.number == old.number ? CC_SURVIVED : CC_MOVED;
        }
    }
}

static void find_generation(pursuit *state, const cc_event *event)
{
    cc_buffer ranges = {0};
    cc_heap_take_ranges(event, &ranges);
    state->now.generation = CC_GENERATIONS;
    for (size_t i = 0; state->now.fate != CC_DIED && i < CC_COUNT(&ranges, cc_heap_range); i++) {
        const cc_heap_range *range = &CC_ITEMS(&ranges, cc_heap_range)[i];
        if (state->now.address - range->start < range->sums.used)
            state->now.generation = range->generation;
    }
    state->steps->failed |= ranges.failed;
    cc_buffer_free(&ranges);
}

static void take_event(void *context, const cc_event *event)
{
    pursuit *state = context;
    if (event->id == CC_EVENT_GarbageCollectionStarted)
        begin_collection(state, event);
    if (state->ended || state->now.collection < state->first_collection)
        return;
    if (event->id == CC_EVENT_MovedReferences2 || event->id == CC_EVENT_SurvivingReferences2)
        take_survivors(&state->now, event);
    if (event->id == CC_EVENT_HeapRanges) {
        find_generation(state, event);
        cc_buffer_append(state->steps, &state->now, sizeof state->now);
        /* Without its generation, a later silence could not be told from its death. */
        state->ended = state->now.generation == CC_GENERATIONS;
    }
}

void cc_heap_follow(const cc_heap_map *map, uint64_t address, cc_buffer *steps)
{
    pursuit state = {steps, map->collection.number, {.fate = CC_FOUND, .address = address}, false};
    steps->failed |= !cc_trace_each_event(map->trace, take_event, &state);
}
