/* The heap as one collection left it, summed from a trace. The objects stay packed in the file, so
 * this takes memory for each type and range but not for each object. */
#pragma once

#include "trace/heap_runs.h"
#include "trace/reader.h"

enum {
    CC_LARGE_HEAP = 3,
    CC_PINNED_HEAP = 4,
    CC_GENERATIONS = CC_FROZEN_HEAP + 1,
    CC_RANGE_CELLS = 128,
    CC_NO_HEAP = -1,
};

extern const char *const cc_generation_names[CC_GENERATIONS];

/* A place in the walk. */
typedef struct cc_walk_cursor {
    size_t next_block;
    cc_packed_runs packed;
    cc_heap_run rest; /* of a run that crosses into another range */
} cc_walk_cursor;

typedef struct cc_heap_sums {
    uint64_t used, committed, reserved;
    uint64_t objects, object_bytes; /* with their padding */
    uint64_t gaps, free, largest_gap;
    bool open_ended; /* more may be committed and reserved than the runtime tells */
} cc_heap_sums;

/* One generation's part of a segment or region. */
typedef struct cc_heap_range {
    uint64_t start;
    unsigned generation;
    int heap;       /* or CC_NO_HEAP */
    size_t segment; /* ranges that lie end to end share a number */
    cc_heap_sums sums;
    uint64_t free_in_cell[CC_RANGE_CELLS]; /* in equal parts of what is used */
    cc_walk_cursor first;
    uint64_t walked_to;
    bool after_unsized; /* what follows the last object may be part of it */
} cc_heap_range;

typedef struct cc_type_total {
    uint32_t type;
    uint64_t objects, bytes;
} cc_type_total;

typedef struct cc_heap_mapping {
    uint64_t start, size;
    bool accessible;
    uint32_t name;
} cc_heap_mapping;

typedef struct cc_mapped_collection {
    uint64_t number; /* among all the trace's collections, from 1 */
    unsigned oldest; /* generation collected */
    bool induced;
} cc_mapped_collection;

typedef struct cc_heap_map {
    const cc_trace *trace;
    cc_buffer collections; /* cc_mapped_collection: all that have a map */
    cc_mapped_collection collection;
    uint32_t collected_status, frozen_status;
    cc_buffer blocks;     /* cc_packed_runs */
    cc_buffer ranges;     /* cc_heap_range, in the runtime's order */
    cc_buffer by_address; /* cc_heap_range * */
    cc_buffer mappings;   /* cc_heap_mapping, lowest first; empty if they could not be read */
    cc_buffer types;      /* cc_type_total, most bytes first */
    const char *layout;   /* "regions", "segments" or "unknown" */
    int heaps;            /* 0 if the ranges do not tell */
    cc_heap_sums generations[CC_GENERATIONS];
    cc_heap_sums total;         /* of the collected heaps, and so without the frozen one */
    uint64_t unsized, unplaced; /* objects: with no size; in no range */
    char problem[256];
} cc_heap_map;

/* Reads the map of the collection with this number, or the last for 0. On failure the cause is in
 * `problem`. Free the map either way. */
bool cc_heap_map_read(cc_heap_map *map, const cc_trace *trace, uint64_t number);
void cc_heap_map_free(cc_heap_map *map);

/* Appends the cc_heap_range items of a HeapRanges event. */
void cc_heap_take_ranges(const cc_event *event, cc_buffer *ranges);
/* The oldest generation that a GarbageCollectionStarted event names, from 0 to 2. */
unsigned cc_oldest_collected(const cc_event *started);

/* heap_layout.c: fills in all that the ranges and mappings tell without the objects. */
void cc_heap_lay_out(cc_heap_map *map);

typedef struct cc_address_use {
    const char *name;
    uint64_t committed, reserved;
} cc_address_use;

enum {
    CC_ADDRESS_USES = 7
};

void cc_heap_address_uses(const cc_heap_map *map, cc_address_use uses[CC_ADDRESS_USES]);

/* heap_walk.c: fills in the rest. False if the walk is corrupt. */
bool cc_heap_sum_objects(cc_heap_map *map);
uint64_t cc_heap_cell_bytes(const cc_heap_range *range);
/* The run that has an object at exactly this address, cut down to that object. */
bool cc_heap_object_at(const cc_heap_map *map, uint64_t address, cc_heap_run *object);

/* Which lines of a range's walk to show. */
typedef struct cc_walk_choice {
    uint64_t lines;
    const char *types; /* patterns; null for all, and for the gaps too */
} cc_walk_choice;

/* A gap comes as a run with a count of 0. Returns how many chosen objects there was no line for. */
uint64_t cc_heap_list_range(const cc_heap_map *map, const cc_heap_range *range,
                            cc_walk_choice choice, void (*visit)(void *, const cc_heap_run *),
                            void *context);
/* As logs show it, escaped. */
void cc_heap_print_type(cc_buffer *out, const cc_heap_map *map, uint32_t type);
bool cc_heap_type_is_chosen(const cc_heap_map *map, uint32_t type, const char *patterns);
