/* What must hold of a full trace however the threads were scheduled. This covers the events that
 * the canonical view leaves out or reorders. docs/logs.md states each invariant. */
#pragma once

#include "trace/reader.h"

#define CC_INVARIANTS(X)                                                                           \
    X(CC_NESTING, "nesting")                                                                       \
    X(CC_LOAD_PAIRING, "load-pairing")                                                             \
    X(CC_SEARCH_PAIRING, "search-pairing")                                                         \
    X(CC_THREAD_LIFE, "thread-life")                                                               \
    X(CC_SUSPENSION_ORDER, "suspension-order")                                                     \
    X(CC_THREAD_SUSPENSION, "thread-suspension")                                                   \
    X(CC_COLLECTION_BOUNDS, "collection-bounds")                                                   \
    X(CC_BATCH_TWINS, "batch-twins")

typedef enum cc_invariant {
#define CC_INVARIANT_ID(id, name) id,
    CC_INVARIANTS(CC_INVARIANT_ID) CC_INVARIANT_COUNT
} cc_invariant;

extern const char *const cc_invariant_names[CC_INVARIANT_COUNT];

typedef struct cc_invariant_results {
    uint64_t checked[CC_INVARIANT_COUNT];
    uint64_t violation_count;
    cc_buffer violations; /* the first few, a line each */
} cc_invariant_results;

/* Start with zeroed results, and free `violations` afterwards. False if memory ran out. */
bool cc_check_invariants(const cc_trace *trace, cc_invariant_results *results);
