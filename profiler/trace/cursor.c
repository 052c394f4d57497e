#include "trace/cursor.h"

#include "trace/format.h"

static bool find_words(cc_cursor *cursor)
{
    const cc_buffer *runs = &cursor->thread->runs;
    while (cursor->words.at == cursor->words.end) {
        if (cursor->next_run > 0)
            cc_trace_release(cursor->trace, CC_ITEMS(runs, cc_words)[cursor->next_run - 1]);
        if (cursor->next_run == CC_COUNT(runs, cc_words))
            return false;
        cursor->words = CC_ITEMS(runs, cc_words)[cursor->next_run++];
    }
    return true;
}

/* Time never runs backwards on a thread, even if the counters of two cores disagree. */
static void set_time(cc_cursor *cursor, cc_event *event, bool is_call)
{
    const cc_trace *trace = cursor->trace;
    if (is_call)
        event->time |= cursor->ticks & ~(uint64_t)UINT32_MAX;
    else
        cursor->ticks = event->time;
    uint64_t ticks = event->time > trace->first_tick ? event->time - trace->first_tick : 0;
    double exact = (double)ticks * trace->nanoseconds_per_tick;
    uint64_t nanoseconds = exact < (double)INT64_MAX ? (uint64_t)exact : INT64_MAX;
    if (nanoseconds > cursor->nanoseconds)
        cursor->nanoseconds = nanoseconds;
    event->time = cursor->nanoseconds;
}

bool cc_cursor_next(cc_cursor *cursor, cc_event *event)
{
    do {
        if (!find_words(cursor))
            return false;
        bool is_call = *cursor->words.at & CC_TAG_MASK;
        if (cc_trace_take(&cursor->words, CC_MAX_SYMBOL, event))
            return false; /* the file was changed after it was checked */
        if (!is_call)
            cursor->sequence = event->sequence;
        if (cursor->words.timed)
            set_time(cursor, event, is_call);
    } while (event->id == CC_EVENT_Reordered);
    event->thread = cursor->thread->number;
    return true;
}

cc_words cc_cursor_take_calls(cc_cursor *cursor)
{
    cc_words calls = cursor->words;
    ptrdiff_t step = cc_call_words(&calls);
    const uint32_t *at = calls.at;
    while (at != calls.end && calls.end - at >= step && (*at & CC_TAG_MASK))
        at += step;
    calls.end = cursor->words.at = at;
    return calls;
}
