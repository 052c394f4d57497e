#include "trace/merge.h"

#include <stdlib.h>

#include "trace/cursor.h"
#include "trace/hook_events.h"

/* A cursor gives back the chunks that it has left. These bound the rest: the chunks in which
 * threads wait for their turn, and the names that the visitor reads. */
enum {
    THREADS_BETWEEN_RELEASES = 32,
    EVENTS_BETWEEN_RELEASES = 16 * 1024,
};

/* A thread's next event. */
typedef struct cursor {
    cc_cursor place;
    /* Twice the sequence number. A call has one more than the record before it, which puts it
     * after that record and before any other. */
    uint64_t key;
    cc_event event;
} cursor;

/* Steps to the thread's next event; false if it has no more. */
static bool advance(cursor *of, bool *sound)
{
    if (!cc_cursor_next(&of->place, &of->event)) {
        *sound &= cc_cursor_close(&of->place);
        return false;
    }
    of->key = 2 * of->place.sequence + (of->event.sequence == 0);
    return true;
}

static bool is_before(const cursor *a, const cursor *b)
{
    return a->key != b->key ? a->key < b->key : a->event.thread < b->event.thread;
}

static void sift_down(cursor **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && is_before(heap[child + 1], heap[child]))
            child++;
        if (!is_before(heap[child], heap[at]))
            return;
        cursor *parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

bool cc_trace_each_event(const cc_trace *trace, cc_event_visitor *visit, void *context)
{
    size_t threads = CC_COUNT(&trace->threads, cc_trace_thread_info);
    cursor *cursors = calloc(threads + 1, sizeof(cursor));
    cursor **heap = calloc(threads + 1, sizeof(cursor *));
    bool sound = cursors && heap;

    size_t count = 0;
    for (size_t i = 0; sound && i < threads; i++) {
        cursors[i].place.trace = trace;
        cursors[i].place.thread = &CC_ITEMS(&trace->threads, cc_trace_thread_info)[i];
        if (advance(&cursors[i], &sound))
            heap[count++] = &cursors[i];
        if ((i + 1) % THREADS_BETWEEN_RELEASES == 0)
            cc_trace_release_all(trace);
    }
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i);
    for (uint64_t visited = 1; count > 0; visited++) {
        if (visited % EVENTS_BETWEEN_RELEASES == 0)
            cc_trace_release_all(trace);
        if (!cc_is_hidden_event(trace, &heap[0]->event))
            visit(context, &heap[0]->event);
        if (!advance(heap[0], &sound))
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
    free(heap);
    free(cursors);
    return sound;
}
