#include "trace/merge.h"

#include <stdlib.h>

#include "trace/format.h"

/* A thread's next event. */
typedef struct cursor {
    const cc_trace_thread_info *thread;
    size_t next_run;
    cc_words words;
    /* Twice the sequence number. A call has one more than the record before it, which puts it
     * after that record and before any other. */
    uint64_t key;
    cc_event event;
} cursor;

/* Steps to the thread's next event; false if it has no more. */
static bool advance(cursor *of)
{
    const cc_buffer *runs = &of->thread->runs;
    do {
        while (of->words.at == of->words.end) {
            if (of->next_run == CC_COUNT(runs, cc_words))
                return false;
            of->words = CC_ITEMS(runs, cc_words)[of->next_run++];
        }
        if (cc_trace_take(&of->words, CC_MAX_SYMBOL, &of->event))
            return false; /* the file was changed after it was checked */
        of->key = of->event.sequence ? 2 * of->event.sequence : of->key | 1;
    } while (of->event.id == CC_EVENT_Reordered);
    of->event.thread = of->thread->number;
    return true;
}

static bool is_before(const cursor *a, const cursor *b)
{
    return a->key != b->key ? a->key < b->key : a->thread->number < b->thread->number;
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
    bool allocated = cursors && heap;

    size_t count = 0;
    for (size_t i = 0; allocated && i < threads; i++) {
        cursors[i].thread = &CC_ITEMS(&trace->threads, cc_trace_thread_info)[i];
        if (advance(&cursors[i]))
            heap[count++] = &cursors[i];
    }
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i);
    while (count > 0) {
        visit(context, &heap[0]->event);
        if (!advance(heap[0]))
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
    free(heap);
    free(cursors);
    return allocated;
}
