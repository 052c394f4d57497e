/* Gets at the contents of a trace, as reader.h declares. */
#include <string.h>

#include "trace/format.h"
#include "trace/reader.h"

enum {
    RECORD_HEADER_WORDS = sizeof(cc_record_header) / sizeof(uint32_t),
    TIME_WORDS = sizeof(uint64_t) / sizeof(uint32_t),
    /* A smaller trace is not worth the system calls. */
    LEAST_TO_RELEASE = 2 * 1024 * 1024,
};

static const char *take_call(cc_words *words, uint32_t last_symbol, cc_event *event)
{
    uint32_t word = *words->at;
    uint32_t symbol = word >> CC_TAG_BITS;
    if (symbol > last_symbol)
        return "a call of an unknown function";
    if (words->end - words->at < cc_call_words(words))
        return "a call without its time";
    event->time = words->timed ? words->at[1] : 0;
    event->id = CC_EVENT_FunctionEnter3 + ((word & CC_TAG_MASK) - CC_WORD_ENTER);
    event->sequence = 0;
    event->fields[0] = (cc_field){.type = cc_event_types[event->id].fields, .value.symbol = symbol};
    words->at += cc_call_words(words);
    return NULL;
}

const char *cc_trace_take(cc_words *words, uint32_t last_symbol, cc_event *event)
{
    event->start = words->at;
    if ((*words->at & CC_TAG_MASK) != CC_WORD_RECORD)
        return take_call(words, last_symbol, event);
    size_t length = *words->at >> CC_RECORD_WORDS_SHIFT;
    size_t time_words = words->timed ? TIME_WORDS : 0;
    if (length < RECORD_HEADER_WORDS + time_words || length > (size_t)(words->end - words->at))
        return "a record of impossible length";
    cc_record_header record;
    memcpy(&record, words->at, sizeof record);
    const uint32_t *fields = words->at + RECORD_HEADER_WORDS;
    size_t field_words = length - RECORD_HEADER_WORDS;
    if (record.check != cc_record_check(&record, fields, field_words))
        return "a record with a wrong checksum";
    if (record.event >= CC_EVENT_LIMIT || !cc_event_types[record.event].name)
        return "an event that this version of corcheck does not know";
    event->id = record.event;
    event->sequence = record.sequence;
    event->time = 0;
    memcpy(&event->time, fields, time_words * sizeof *fields);
    if (!cc_event_decode(event, (const uint8_t *)(fields + time_words),
                         (field_words - time_words) * sizeof *fields, last_symbol))
        return "a record whose fields do not fit its event";
    words->at += length;
    return NULL;
}

void cc_trace_release(const cc_trace *trace, cc_words words)
{
    if (!trace->borrowed && trace->file.size >= LEAST_TO_RELEASE)
        cc_file_view_shed(&trace->file, words.at, words.end);
}

void cc_trace_release_all(const cc_trace *trace)
{
    const uint32_t *start = (const void *)trace->file.bytes;
    cc_trace_release(trace, (cc_words){start, start + trace->file.size / sizeof *start, false});
}

const char *cc_trace_stop_reason(const cc_trace *trace)
{
    return trace->stop_cause == CC_STOPPED_AT_LIMIT ? "it reached its size limit"
                                                    : strerror(trace->stop_cause);
}

const cc_name *cc_trace_name_of(const cc_trace *trace, uint32_t symbol)
{
    static const cc_name unnamed = {0};
    uint64_t place = cc_map_get(&trace->name_places, symbol / CC_NAMES_IN_GROUP + 1);
    if (place == 0)
        return &unnamed;
    return &CC_ITEMS(&trace->names, cc_name_group)[place - 1].names[symbol % CC_NAMES_IN_GROUP];
}

size_t cc_trace_thread_place(const cc_trace *trace, uint32_t number)
{
    return cc_map_get(&trace->thread_places, number) - 1;
}

const cc_trace_thread_info *cc_trace_thread_of(const cc_trace *trace, uint32_t number)
{
    return &CC_ITEMS(&trace->threads, cc_trace_thread_info)[cc_trace_thread_place(trace, number)];
}

int cc_trace_compare_names(const cc_trace *trace, uint32_t a, uint32_t b)
{
    if (a == b)
        return 0;
    const cc_name *first = cc_trace_name_of(trace, a);
    const cc_name *second = cc_trace_name_of(trace, b);
    size_t common = first->size < second->size ? first->size : second->size;
    int order = common ? memcmp(first->text, second->text, common) : 0;
    return order ? order : (first->size > second->size) - (first->size < second->size);
}
