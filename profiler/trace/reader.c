#include "trace/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "trace/format.h"

enum {
    RECORD_HEADER_WORDS = sizeof(cc_record_header) / sizeof(uint32_t)
};

/* The state of one pass over the file. */
typedef struct scan {
    cc_trace *trace;
    const cc_trace_header *header;
    uint32_t name_chunks;
    uint64_t records;
    uint64_t newest_sequence;
} scan;

__attribute__((format(printf, 2, 3))) static bool refuse(cc_trace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(trace->problem, sizeof trace->problem, format, arguments);
    va_end(arguments);
    return false;
}

static bool corrupt(cc_trace *trace, const void *at, const char *what)
{
    size_t offset = (size_t)((const uint8_t *)at - trace->file.bytes);
    return refuse(trace, "corrupt trace: %s at byte %zu", what, offset);
}

static const char *take_call(cc_words *words, uint32_t last_symbol, cc_event *event)
{
    uint32_t word = *words->at;
    uint32_t symbol = word >> CC_TAG_BITS;
    if (symbol > last_symbol)
        return "a call of an unknown function";
    event->id = CC_EVENT_FunctionEnter3 + ((word & CC_TAG_MASK) - CC_WORD_ENTER);
    event->sequence = 0;
    event->fields[0] = (cc_field){.type = cc_event_types[event->id].fields, .value.symbol = symbol};
    words->at++;
    return NULL;
}

const char *cc_trace_take(cc_words *words, uint32_t last_symbol, cc_event *event)
{
    if ((*words->at & CC_TAG_MASK) != CC_WORD_RECORD)
        return take_call(words, last_symbol, event);
    size_t length = *words->at >> CC_RECORD_WORDS_SHIFT;
    if (length < RECORD_HEADER_WORDS || length > (size_t)(words->end - words->at))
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
    if (!cc_event_decode(event, (const uint8_t *)fields, field_words * sizeof *fields, last_symbol))
        return "a record whose fields do not fit its event";
    words->at += length;
    return NULL;
}

/* The item for `key` in an array indexed by `places`, added if need be; null without memory. */
static void *item_for(cc_buffer *items, cc_map *places, size_t item_size, uint32_t key)
{
    uint64_t place = cc_map_get(places, key);
    if (place != 0)
        return items->data + (place - 1) * item_size;
    void *item = cc_buffer_extend(items, item_size);
    return item && cc_map_put(places, key, items->size / item_size) ? item : NULL;
}

static cc_trace_thread_info *thread_for(cc_trace *trace, uint32_t number)
{
    cc_trace_thread_info *thread =
        item_for(&trace->threads, &trace->thread_places, sizeof *thread, number);
    if (thread)
        thread->number = number;
    return thread;
}

static const char *accept_name(cc_trace *trace, const cc_event *event)
{
    if (event->id != CC_EVENT_Name && event->id != CC_EVENT_ThreadBound)
        return "an event among the names";
    uint32_t symbol = (uint32_t)event->fields[0].value.number;
    uint32_t second = (uint32_t)event->fields[1].value.number;
    if (symbol == 0)
        return NULL;
    cc_name *name = item_for(&trace->names, &trace->name_places, sizeof *name, symbol);
    if (!name)
        return "more names than fit in memory";
    if (event->id == CC_EVENT_Name) {
        name->app = second != 0;
        name->text = event->fields[2].value.bytes;
        name->size = event->fields[2].value.number;
        return NULL;
    }
    cc_trace_thread_info *thread = second ? thread_for(trace, second) : NULL;
    if (!thread)
        return "an impossible thread";
    name->thread = second;
    thread->symbol = symbol;
    return NULL;
}

static const char *accept_event(scan *pass, cc_trace_thread_info *thread, const cc_event *event)
{
    if (event->id == CC_EVENT_Name || event->id == CC_EVENT_ThreadBound)
        return "a name among the events";
    if (event->sequence == 0)
        return NULL;
    if (event->sequence <= thread->last_sequence || event->sequence > UINT64_MAX / 2)
        return "events out of order";
    thread->last_sequence = event->sequence;
    pass->records += event->id != CC_EVENT_Reordered;
    if (event->sequence > pass->newest_sequence)
        pass->newest_sequence = event->sequence;
    return NULL;
}

/* What follows the last record must be unwritten, unless the writer is still at work. */
static bool check_unused(cc_trace *trace, const uint8_t *at, const uint8_t *end)
{
    for (; at < end && !trace->file.being_written; at++) {
        if (*at != 0)
            return corrupt(trace, at, "data after the last record");
    }
    return true;
}

/* Checks a chunk's contents, and trims `words` to the part that was written whole. */
static bool scan_words(scan *pass, cc_trace_thread_info *thread, cc_words *words)
{
    cc_words rest = *words;
    size_t cut_short = 0;
    while (rest.at < rest.end) {
        const uint32_t *start = rest.at;
        uint32_t word = atomic_load_explicit((const _Atomic uint32_t *)start, memory_order_acquire);
        if ((word & (CC_TAG_MASK | CC_RECORD_COMPLETE)) == 0) {
            cut_short = word >> CC_RECORD_WORDS_SHIFT;
            break;
        }
        cc_event event;
        const char *problem = cc_trace_take(&rest, pass->header->symbols, &event);
        if (!problem)
            problem =
                thread ? accept_event(pass, thread, &event) : accept_name(pass->trace, &event);
        if (problem)
            return corrupt(pass->trace, start, problem);
    }
    if (cut_short > (size_t)(rest.end - rest.at))
        return corrupt(pass->trace, rest.at, "a record of impossible length");
    words->end = rest.at;
    return check_unused(pass->trace, (const uint8_t *)(rest.at + cut_short),
                        (const uint8_t *)rest.end);
}

static bool accept_counters(cc_trace *trace, const cc_chunk_header *chunk)
{
    const cc_counter_block *block = (const cc_counter_block *)(chunk + 1);
    size_t room = chunk->size - sizeof *chunk;
    if (room < sizeof *block || block->count > (room - sizeof *block) / sizeof(cc_counter))
        return corrupt(trace, chunk, "more counters than fit their chunk");
    cc_buffer_append(&trace->counters, &block, sizeof(const cc_counter_block *));
    return !trace->counters.failed || refuse(trace, "out of memory");
}

static bool scan_chunk(scan *pass, const cc_chunk_header *chunk)
{
    cc_trace *trace = pass->trace;
    cc_words words = {(const uint32_t *)(chunk + 1),
                      (const uint32_t *)chunk + chunk->size / sizeof(uint32_t)};
    if (chunk->type == CC_CHUNK_COUNTERS)
        return accept_counters(trace, chunk);
    if (chunk->type == CC_CHUNK_NAMES)
        return chunk->index == pass->name_chunks++ ? scan_words(pass, NULL, &words)
                                                   : corrupt(trace, chunk, "a chunk out of order");
    if (chunk->type != CC_CHUNK_EVENTS)
        return corrupt(trace, chunk, "a chunk that this version of corcheck does not know");
    cc_trace_thread_info *thread = chunk->thread ? thread_for(trace, chunk->thread) : NULL;
    if (!thread || chunk->index != thread->chunk_count++)
        return corrupt(trace, chunk, "a chunk out of order");
    uint32_t in_progress = chunk->in_progress;
    if (in_progress != 0 && (in_progress >= CC_EVENT_LIMIT || !cc_event_types[in_progress].name))
        return corrupt(trace, chunk, "a damaged chunk header");
    thread->os_thread = chunk->os_thread;
    thread->in_progress = in_progress;
    if (!scan_words(pass, thread, &words))
        return false;
    cc_buffer_append(&thread->runs, &words, sizeof words);
    return !thread->runs.failed || refuse(trace, "out of memory");
}

static bool scan_chunks(scan *pass, uint64_t length)
{
    cc_trace *trace = pass->trace;
    const uint8_t *bytes = trace->file.bytes;
    for (uint64_t offset = pass->header->first_chunk; offset < length;) {
        const cc_chunk_header *chunk = (const cc_chunk_header *)(bytes + offset);
        if (length - offset < sizeof *chunk || chunk->magic != CC_CHUNK_MAGIC ||
            chunk->check != cc_chunk_check(chunk) || chunk->size < sizeof *chunk ||
            chunk->size % sizeof(uint64_t) != 0)
            return corrupt(trace, chunk, "a damaged chunk header");
        if (chunk->size > length - offset)
            return trace->file.being_written || corrupt(trace, chunk, "a chunk past the end");
        if (!scan_chunk(pass, chunk))
            return false;
        offset += chunk->size;
    }
    /* The process may have died while it started a chunk, but not after using it. */
    const uint8_t *tail = bytes + length;
    const uint8_t *end = bytes + trace->file.size;
    if ((size_t)(end - tail) > sizeof(cc_chunk_header))
        tail += sizeof(cc_chunk_header);
    return check_unused(trace, tail, end);
}

static bool check_header(cc_trace *trace, const cc_trace_header *header)
{
    size_t size = trace->file.size;
    if (size == 0)
        return refuse(trace, "not a corcheck trace: the file is empty");
    if (size < sizeof header->magic ||
        memcmp(header->magic, CC_TRACE_MAGIC, sizeof header->magic) != 0)
        return refuse(trace, "not a corcheck trace");
    if (size < sizeof *header)
        return refuse(trace, "corrupt trace: cut short in its header");
    if (header->version > CC_TRACE_VERSION)
        return refuse(trace, "trace format %u is newer than this corcheck, which reads up to %d",
                      header->version, CC_TRACE_VERSION);
    if (header->version == 0 || header->first_chunk < sizeof *header ||
        header->first_chunk % sizeof(uint64_t) != 0 || header->length < header->first_chunk ||
        (header->state & ~(uint32_t)(CC_TRACE_FINISHED | CC_TRACE_INCOMPLETE)) != 0)
        return refuse(trace, "corrupt trace: a damaged header");
    if (header->length > size && !trace->file.being_written)
        return refuse(trace, "corrupt trace: cut short at %zu of %llu bytes", size,
                      (unsigned long long)header->length);
    return true;
}

bool cc_trace_load(cc_trace *trace, const char *path)
{
    *trace = (cc_trace){0};
    const char *problem = cc_file_view_open(&trace->file, path);
    if (problem)
        return refuse(trace, "%s", problem);
    const cc_trace_header *header = (const cc_trace_header *)trace->file.bytes;
    if (!check_header(trace, header))
        return false;
    trace->process = header->process;
    trace->finished = header->state & CC_TRACE_FINISHED;
    trace->incomplete = header->state & CC_TRACE_INCOMPLETE;
    trace->stop_cause = (int)header->stop_cause;

    scan pass = {.trace = trace, .header = header};
    uint64_t length = header->length;
    if (!scan_chunks(&pass, length < trace->file.size ? length : trace->file.size))
        return false;
    /* Each thread can have been stopped between taking a number and completing its record. */
    uint64_t in_flight = CC_COUNT(&trace->threads, cc_trace_thread_info);
    if (pass.newest_sequence > pass.records + in_flight && !trace->file.being_written)
        return refuse(trace, "corrupt trace: %llu events are missing",
                      (unsigned long long)(pass.newest_sequence - pass.records));
    return true;
}

void cc_trace_unload(cc_trace *trace)
{
    for (size_t i = 0; i < CC_COUNT(&trace->threads, cc_trace_thread_info); i++)
        cc_buffer_free(&CC_ITEMS(&trace->threads, cc_trace_thread_info)[i].runs);
    cc_buffer_free(&trace->threads);
    cc_buffer_free(&trace->names);
    cc_buffer_free(&trace->counters);
    cc_map_free(&trace->thread_places);
    cc_map_free(&trace->name_places);
    cc_unmap(trace->file.bytes, trace->file.size);
}

const cc_name *cc_trace_name_of(const cc_trace *trace, uint32_t symbol)
{
    static const cc_name unnamed = {0};
    uint64_t place = cc_map_get(&trace->name_places, symbol);
    return place ? &CC_ITEMS(&trace->names, cc_name)[place - 1] : &unnamed;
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
