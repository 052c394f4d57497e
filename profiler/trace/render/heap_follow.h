/* One object's way through the later collections, by their moved and surviving ranges. */
#pragma once

#include "trace/render/heap_map.h"

typedef enum cc_fate {
    CC_FOUND, /* where it was first seen */
    CC_MOVED,
    CC_SURVIVED, /* in place */
    CC_NOT_COLLECTED,
    CC_DIED,
} cc_fate;

extern const char *const cc_fate_names[];

typedef struct cc_object_step {
    uint64_t collection;
    cc_fate fate;
    uint64_t address;
    unsigned generation; /* CC_GENERATIONS if it is dead or the ranges are missing */
} cc_object_step;

/* Appends a cc_object_step for the map's collection and for each later one while it lives. */
void cc_heap_follow(const cc_heap_map *map, uint64_t address, cc_buffer *steps);
