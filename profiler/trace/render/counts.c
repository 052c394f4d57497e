#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "trace/cursor.h"
#include "trace/render/call_views.h"
#include "trace/render/frames.h"
#include "trace/roles.h"

static void count_call(cc_methods *methods, uint32_t symbol)
{
    uint32_t method = cc_method_for(methods, symbol);
    if (method != CC_NO_METHOD && !(cc_method_at(methods, method)->roles & CC_ROLE_HIDDEN))
        cc_method_at(methods, method)->calls++;
}

static void count_thread(cc_methods *methods, const cc_trace_thread_info *thread)
{
    cc_cursor cursor = {.trace = methods->trace, .thread = thread};
    for (cc_event event; cc_cursor_next(&cursor, &event);) {
        if (cc_hook_of(event.id) == CC_WORD_ENTER)
            count_call(methods, event.fields[0].value.symbol);
        cc_words calls = cc_cursor_take_calls(&cursor);
        for (; calls.at != calls.end; calls.at += cc_call_words(&calls)) {
            if ((*calls.at & CC_TAG_MASK) == CC_WORD_ENTER)
                count_call(methods, *calls.at >> CC_TAG_BITS);
        }
    }
    methods->failed |= !cc_cursor_close(&cursor);
}

static void count_frame(void *methods, const cc_frame *frame)
{
    cc_method_at(methods, frame->method)->calls++;
}

static void ignore_frame(void *methods, const cc_frame *frame)
{
    (void)methods, (void)frame;
}

/* Counting enters is far faster, but not every enter is a call once thunks or suspensions ran. */
static void count_calls(cc_methods *methods)
{
    const cc_trace *trace = methods->trace;
    if (trace->roles & (CC_ROLE_THUNKED | CC_ROLE_SUSPENDING)) {
        cc_each_frame(methods, &(cc_frame_visitor){methods, NULL, NULL, count_frame, ignore_frame});
        return;
    }
    for (size_t i = 0; i < CC_COUNT(&trace->threads, cc_trace_thread_info); i++)
        count_thread(methods, &CC_ITEMS(&trace->threads, cc_trace_thread_info)[i]);
}

static int most_called_first(const void *first, const void *second)
{
    const cc_method *a = first, *b = second;
    if (a->calls != b->calls)
        return a->calls < b->calls ? 1 : -1;
    return strcmp(cc_buffer_text(&a->name), cc_buffer_text(&b->name));
}

bool cc_show_counts(const cc_trace *trace, FILE *out)
{
    cc_methods methods = {.trace = trace};
    count_calls(&methods);

    size_t count = methods.failed ? 0 : CC_COUNT(&methods.items, cc_method);
    cc_method *sorted = CC_ITEMS(&methods.items, cc_method);
    if (count > 0)
        qsort(sorted, count, sizeof *sorted, most_called_first);
    int width = count > 0 ? snprintf(NULL, 0, "%" PRIu64, sorted->calls) : 0;
    for (size_t i = 0; i < count && sorted[i].calls > 0; i++)
        (void)fprintf(out, "%*" PRIu64 " %s\n", width, sorted[i].calls,
                      cc_buffer_text(&sorted[i].name));
    return cc_methods_free(&methods);
}
