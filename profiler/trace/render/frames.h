/* Turns a thread's hook and exception events into frames, each of which begins once and ends once,
 * innermost first, whatever the events say. */
#pragma once

#include "trace/render/methods.h"

typedef enum cc_ending {
    CC_RETURNED,
    CC_TAIL_CALLED,
    CC_UNWOUND,
    CC_SUSPENDED,
    CC_NOT_ENDED, /* it was still running when the thread's events end */
} cc_ending;

/* Null for CC_RETURNED. */
extern const char *const cc_ending_names[];

typedef struct cc_frame {
    uint32_t thread;
    uint32_t method;
    size_t depth;  /* 0 for an outermost frame */
    uint64_t time; /* of its beginning or end, in nanoseconds; 0 unless the trace is timed */
    cc_ending ending;
} cc_frame;

typedef struct cc_frame_visitor {
    void *context;
    /* Before the thread's first frame, and after its last. Either may be null. */
    void (*begin_thread)(void *context, const cc_frame *first);
    void (*end_thread)(void *context, uint64_t time);
    void (*begin)(void *context, const cc_frame *frame);
    void (*end)(void *context, const cc_frame *frame);
} cc_frame_visitor;

/* Visits one thread after another. Memory follows the deepest stack, not the number of calls.
 * Sets `methods->failed` if it runs out. A trace with methods that may suspend is read twice. */
void cc_each_frame(cc_methods *methods, const cc_frame_visitor *visitor);
