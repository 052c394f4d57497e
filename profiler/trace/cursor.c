#include "trace/cursor.h"

#include <stdlib.h>

#include "trace/packed.h"

static bool unpack(cc_cursor *cursor, cc_words stored)
{
    const cc_packed *packed = (const cc_packed *)stored.at;
    if (!cursor->unpacked && !(cursor->unpacked = malloc(CC_WINDOW_SIZE)))
        return false;
    cc_unpack_calls(packed, stored.timed, cursor->unpacked);
    const uint32_t *end = cursor->unpacked + packed->calls * cc_call_words(&stored);
    cursor->calls = (cc_words){cursor->unpacked, end, stored.timed};
    cursor->records = (cc_words){packed->words, packed->words + packed->record_words, stored.timed};
    return true;
}

static cc_words take_first(cc_words *from, ptrdiff_t count)
{
    cc_words first = {from->at, from->at + count, from->timed};
    from->at = first.end;
    return first;
}

/* The next record of a packed chunk, or the calls that come before it. */
static cc_words next_piece(cc_cursor *cursor)
{
    cc_words *calls = &cursor->calls, *records = &cursor->records;
    if (records->at == records->end)
        return take_first(calls, calls->end - calls->at);
    cursor->record_is_next = !cursor->record_is_next;
    return cursor->record_is_next ? take_first(calls, *records->at++ * cc_call_words(calls))
                                  : take_first(records, *records->at >> CC_RECORD_WORDS_SHIFT);
}

static bool enter_next_chunk(cc_cursor *cursor)
{
    const cc_chunk_events *chunks = CC_ITEMS(&cursor->thread->chunks, cc_chunk_events);
    if (cursor->next_chunk > 0)
        cc_trace_release(cursor->trace, chunks[cursor->next_chunk - 1].words);
    if (cursor->next_chunk == CC_COUNT(&cursor->thread->chunks, cc_chunk_events))
        return false;
    cc_chunk_events next = chunks[cursor->next_chunk++];
    if (next.packed)
        cursor->failed |= !unpack(cursor, next.words);
    else
        cursor->words = next.words;
    return !cursor->failed;
}

static bool find_words(cc_cursor *cursor)
{
    while (cursor->words.at == cursor->words.end) {
        if (cursor->calls.at != cursor->calls.end || cursor->records.at != cursor->records.end)
            cursor->words = next_piece(cursor);
        else if (!enter_next_chunk(cursor))
            return false;
    }
    return true;
}

bool cc_cursor_close(cc_cursor *cursor)
{
    free(cursor->unpacked);
    cursor->unpacked = NULL;
    return !cursor->failed;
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
