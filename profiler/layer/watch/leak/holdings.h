/* What the subject holds of each resource, by the stack that acquired it. Nothing here takes a
 * lock. */
#pragma once

#include "layer/watch/mem/census.h"

typedef enum cc_resource {
    CC_DESCRIPTORS,
    CC_THREADS,
    CC_TIMERS,
    CC_MAPPINGS,
    CC_MEMORY, /* the heap keeps its own census */
    CC_RESOURCES
} cc_resource;

/* `size` is in bytes, or 1 for what has no size. */
void cc_acquired(cc_resource resource, cc_stack stack, size_t size);
void cc_released(cc_resource resource, cc_stack stack, size_t size);

cc_tally cc_held(cc_resource resource, cc_stack stack);

static inline bool cc_has_size(cc_resource resource)
{
    return resource == CC_MAPPINGS || resource == CC_MEMORY;
}
