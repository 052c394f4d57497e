/* One thread's events, in order. Reading through a cursor takes no more memory for a longer trace.
 */
#pragma once

#include "trace/reader.h"

/* Start with `trace` and `thread` set, and the rest zeroed. End with cc_cursor_close. */
typedef struct cc_cursor {
    const cc_trace *trace;
    const cc_trace_thread_info *thread;
    size_t next_chunk;
    cc_words words;
    /* What is left of a packed chunk after `words`. Its records are read where they lie, since
     * views keep pointers into them. */
    cc_words calls, records;
    bool record_is_next; /* the calls before the first of `records` have been taken */
    uint32_t *unpacked;  /* holds `calls` */
    bool failed;
    uint64_t sequence; /* of the last record, Reordered included */
    uint64_t ticks;    /* of the last record */
    uint64_t nanoseconds;
} cc_cursor;

/* Steps to the next event; false if there is none. */
bool cc_cursor_next(cc_cursor *cursor, cc_event *event);

/* False if it ran out of memory, and so ended early. */
bool cc_cursor_close(cc_cursor *cursor);

/* Steps over the calls that come next in the chunk, if any, and returns their words: one for each
 * call, or two in a timed trace. Far faster than taking them one at a time. */
cc_words cc_cursor_take_calls(cc_cursor *cursor);
