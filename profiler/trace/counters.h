/* What each counter of a trace counts. */
#pragma once

#include "trace/text.h"

/* Stored traces hold these numbers, so add members only at the end. */
typedef enum cc_counted {
    /* Calls of `name`, with their times. */
    CC_COUNTS_CALLBACK,
    CC_COUNTS_API,
    CC_COUNTS_HOOK,
    CC_COUNTS_MASK, /* work that the runtime does because of a flag in the event mask */
    CC_COUNTS_LOAD, /* a step in loading or unloading the profiler */

    CC_COUNTS_CHECKS, /* of the rule `name` */

    /* What there was no room for. */
    CC_COUNTS_DROPPED_ERRORS,
    CC_COUNTS_DROPPED_WARNINGS,
    CC_COUNTS_DROPPED_COUNTERS,

    /* Calls of the API `name` from `offset` in the library `place`, which could have failed with
     * the result `detail`. */
    CC_COUNTS_SITE,
    CC_COUNTS_CALLS_IN_NO_LIBRARY,
    /* Chances for the injector `name`, in its variant `detail`, at the method `place`. */
    CC_COUNTS_OPENING,
    CC_COUNTS_INJECTED, /* `name` says what was done */

    CC_COUNTS_STACK, /* `longest` has the most bytes of stack that the callback `name` used */

    /* A loader's inner library `place`: the calls of `name` that the loader handed to it, those
     * that the runtime made to it, and its stack in both. */
    CC_COUNTS_INNER,
    CC_COUNTS_INNER_DIRECT,
    CC_COUNTS_INNER_STACK,
    CC_COUNTS_LIBRARY, /* the subject has several libraries, and `place` has the role `name` */

    CC_COUNTED_LIMIT
} cc_counted;

/* A counter can have several meanings, and counts towards each. Unused texts are empty. */
typedef struct cc_counter_meaning {
    uint32_t symbol;
    cc_counted counts;
    cc_text name, detail, place;
    uint64_t offset;
} cc_counter_meaning;

static inline bool cc_counts_calls(cc_counted counts)
{
    return counts <= CC_COUNTS_LOAD;
}
