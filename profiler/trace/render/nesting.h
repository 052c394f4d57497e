/* The invariant that what begins on a thread ends on it, innermost first: calls, compilations,
 * class loads, unloads, the steps of an exception, transitions and suspensions.
 *
 * An exception ends things without a word, so a span may stay open if one was thrown or caught
 * during it. */
#pragma once

#include "trace/reader.h"

/* One thread's state. Start with a zeroed one. */
typedef struct cc_nesting {
    cc_buffer spans;
    /* The steps of an exception nest only among themselves: from .NET 9 the dispatcher is managed
     * code, and a step may begin in one of its calls and end in another. */
    cc_buffer exception_steps;
    uint64_t exceptions; /* throws and catches so far */
    uint32_t catcher;    /* the function that the latest search found */
    bool joined_late;    /* the profiler attached */
} cc_nesting;

/* Returns whether the event was checked, and if so sets `problem` to what is wrong, or to null. */
bool cc_nesting_take(cc_nesting *nesting, const cc_trace *trace, const cc_event *event,
                     const char **problem);
/* Returns false if memory ran out at any time. */
bool cc_nesting_free(cc_nesting *nesting);
