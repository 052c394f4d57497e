#include "trace/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trace/packed.h"

/* The state of one pass over the file. */
typedef struct scan {
    cc_trace *trace;
    const cc_trace_header *header;
    uint32_t name_chunks;
    uint64_t records;
    uint64_t newest_sequence;
} scan;

__attribute__((format(CC_PRINTF, 2, 3))) static bool refuse(cc_trace *trace, const char *format,
                                                            ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(trace->problem, sizeof trace->problem, format, arguments);
    va_end(arguments);
    return false;
}

static bool corrupt(cc_trace *trace, const void *at, const char *what)
{
    size_t offset = (uintptr_t)at - (uintptr_t)trace->file.bytes;
    if (offset > trace->file.size)
        return refuse(trace, "corrupt trace: %s among a running thread's last events", what);
    return refuse(trace, "corrupt trace: %s at byte %zu", what, offset);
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

static bool belongs_among_names(const cc_event *event)
{
    return event->id == CC_EVENT_Name || event->id == CC_EVENT_ThreadBound ||
           event->id == CC_EVENT_CounterMeaning || event->id == CC_EVENT_FunctionRoles;
}

static const char *accept_meaning(cc_trace *trace, cc_name *counter, const cc_field *fields)
{
    if (fields[1].value.number >= CC_COUNTED_LIMIT)
        return "a counter that this version of corcheck does not know";
    cc_meaning_entry *entry = cc_buffer_extend(&trace->meanings, sizeof *entry);
    if (!entry)
        return "more counters than fit in memory";
    entry->meaning = (cc_counter_meaning){
        .symbol = (uint32_t)fields[0].value.number,
        .counts = (cc_counted)fields[1].value.number,
        .name = cc_field_text(&fields[2]),
        .detail = cc_field_text(&fields[3]),
        .place = cc_field_text(&fields[4]),
        .offset = fields[5].value.number,
    };
    entry->earlier = counter->meaning;
    counter->meaning = (uint32_t)CC_COUNT(&trace->meanings, cc_meaning_entry);
    return NULL;
}

static const char *accept_name(cc_trace *trace, const cc_event *event)
{
    if (!belongs_among_names(event))
        return "an event among the names";
    uint32_t symbol = (uint32_t)event->fields[0].value.number;
    uint32_t second = (uint32_t)event->fields[1].value.number;
    if (symbol == 0)
        return NULL;
    cc_name_group *group =
        item_for(&trace->names, &trace->name_places, sizeof *group, symbol / CC_NAMES_IN_GROUP + 1);
    if (!group)
        return "more names than fit in memory";
    cc_name *name = &group->names[symbol % CC_NAMES_IN_GROUP];
    if (event->id == CC_EVENT_CounterMeaning)
        return accept_meaning(trace, name, event->fields);
    if (event->id == CC_EVENT_FunctionRoles) {
        name->roles = (uint8_t)second;
        trace->roles |= name->roles;
        return NULL;
    }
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
    if (belongs_among_names(event))
        return "a name among the events";
    pass->trace->has_arguments |= event->id == CC_EVENT_Argument;
    if (event->sequence == 0)
        return NULL;
    /* Reordered repeats a number, which may be the thread's own if only the time is new. */
    uint64_t least = thread->last_sequence + (event->id != CC_EVENT_Reordered);
    if (event->sequence < least || event->sequence > UINT64_MAX / 2)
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

/* Steps over sound calls, which are nearly all of a large trace. */
static void pass_calls(cc_words *words, uint32_t last_symbol)
{
    ptrdiff_t step = cc_call_words(words);
    const uint32_t *at = words->at;
    while (words->end - at > step && (*at & CC_TAG_MASK) && *at >> CC_TAG_BITS <= last_symbol)
        at += step;
    words->at = at;
}

/* Checks a chunk's contents, and trims `words` to the part that was written whole. */
static bool scan_words(scan *pass, cc_trace_thread_info *thread, cc_words *words)
{
    cc_words rest = *words;
    size_t cut_short = 0;
    while (rest.at < rest.end) {
        if (thread)
            pass_calls(&rest, pass->header->symbols);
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

static cc_words words_of(const cc_chunk_header *chunk, bool timed)
{
    return (cc_words){(const uint32_t *)(chunk + 1),
                      (const uint32_t *)chunk + chunk->size / sizeof(uint32_t), timed};
}

static bool scan_packed(scan *pass, cc_trace_thread_info *thread, cc_words stored)
{
    const cc_packed *packed = (const cc_packed *)stored.at;
    size_t size = (size_t)(stored.end - stored.at) * sizeof *stored.at;
    const char *problem = cc_packed_problem(packed, size, stored.timed, pass->header->symbols);
    if (problem)
        return corrupt(pass->trace, packed, problem);
    cc_words rest = {packed->words, packed->words + packed->record_words, stored.timed};
    while (rest.at < rest.end) {
        const uint32_t *start = ++rest.at; /* past the count of calls */
        cc_event event;
        problem = cc_trace_take(&rest, pass->header->symbols, &event);
        if (problem || (problem = accept_event(pass, thread, &event)))
            return corrupt(pass->trace, start, problem);
    }
    return true;
}

static bool scan_events(scan *pass, cc_trace_thread_info *thread, const cc_chunk_header *chunk)
{
    cc_trace *trace = pass->trace;
    if (chunk->index != thread->chunk_count++)
        return corrupt(trace, chunk, "a chunk out of order");
    uint32_t in_progress = chunk->in_progress;
    if (in_progress != 0 && (in_progress >= CC_EVENT_LIMIT || !cc_event_types[in_progress].name))
        return corrupt(trace, chunk, "a damaged chunk header");
    thread->os_thread = chunk->os_thread;
    thread->in_progress = in_progress;
    cc_chunk_events held = {words_of(chunk, trace->timed), chunk->type == CC_CHUNK_PACKED};
    if (!(held.packed ? scan_packed(pass, thread, held.words)
                      : scan_words(pass, thread, &held.words)))
        return false;
    cc_trace_release(trace, words_of(chunk, false));
    cc_buffer_append(&thread->chunks, &held, sizeof held);
    return !thread->chunks.failed || refuse(trace, "out of memory");
}

/* Null if the app emptied the window meanwhile. The copy is freed with the thread. */
static const cc_chunk_header *copy_window(cc_trace_thread_info *thread,
                                          const cc_chunk_header *window)
{
    uint32_t *copy = thread->window_copy = calloc(1, window->size);
    for (size_t i = 0; copy && i < window->size / sizeof *copy; i++)
        copy[i] = atomic_load_explicit((const _Atomic uint32_t *)window + i, memory_order_acquire);
    const cc_chunk_header *copied = thread->window_copy;
    bool unchanged = copied && copied->index == thread->chunk_count &&
                     copied->index == *(const _Atomic uint32_t *)&window->index;
    return unchanged ? copied : NULL;
}

/* A window comes after the copies made of it, which lie later in the file. */
static bool scan_window(scan *pass, cc_trace_thread_info *thread, bool may_change)
{
    const cc_chunk_header *window = thread->window;
    thread->window = NULL;
    if (window && may_change)
        window = copy_window(thread, window);
    bool was_copied =
        window && (window->index == CC_NO_INDEX || window->index + 1 == thread->chunk_count);
    return !window || was_copied || scan_events(pass, thread, window);
}

static bool scan_names(scan *pass, const cc_chunk_header *chunk)
{
    if (chunk->index != pass->name_chunks++)
        return corrupt(pass->trace, chunk, "a chunk out of order");
    cc_words words = words_of(chunk, false);
    bool sound = scan_words(pass, NULL, &words);
    cc_trace_release(pass->trace, words);
    return sound;
}

static bool scan_chunk(scan *pass, const cc_chunk_header *chunk)
{
    cc_trace *trace = pass->trace;
    cc_words words = words_of(chunk, false);
    if (chunk->type == CC_CHUNK_COUNTERS)
        return accept_counters(trace, chunk);
    if (chunk->type == CC_CHUNK_NAMES)
        return scan_names(pass, chunk);
    if (chunk->type != CC_CHUNK_EVENTS && chunk->type != CC_CHUNK_WINDOW &&
        chunk->type != CC_CHUNK_PACKED)
        return corrupt(trace, chunk, "a chunk that this version of corcheck does not know");
    cc_trace_thread_info *thread = chunk->thread ? thread_for(trace, chunk->thread) : NULL;
    if (!thread)
        return corrupt(trace, chunk, "a chunk out of order");
    /* The thread has left its window if this is another, or does not follow the last chunk. */
    bool is_window = chunk->type == CC_CHUNK_WINDOW;
    if ((is_window || chunk->index != thread->chunk_count) && !scan_window(pass, thread, false))
        return false;
    if (!is_window)
        return scan_events(pass, thread, chunk);
    thread->window = chunk;
    cc_trace_release(trace, words);
    return true;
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
        offset += chunk->size; /* now, or it would map again what the scan has released */
        if (!scan_chunk(pass, chunk))
            return false;
    }
    /* The process may have died while it started or copied a chunk, but not after using it. */
    uint64_t copied = pass->header->copying_to > length ? pass->header->copying_to : length;
    const uint8_t *end = bytes + trace->file.size;
    const uint8_t *tail = copied < trace->file.size ? bytes + copied : end;
    if ((size_t)(end - tail) > sizeof(cc_chunk_header))
        tail += sizeof(cc_chunk_header);
    return check_unused(trace, tail, end);
}

static bool check_header(cc_trace *trace, const cc_trace_header *header)
{
    size_t size = trace->file.size;
    if (size == 0)
        return refuse(trace, "not a corcheck trace: the file is empty, as when the disk is full");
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
        (header->state &
         ~(uint32_t)(CC_TRACE_FINISHED | CC_TRACE_INCOMPLETE | CC_TRACE_HAS_ROLES)) != 0 ||
        (!trace->file.being_written && header->copying_to > header->length &&
         header->copying_to - header->length > CC_WINDOW_SIZE))
        return refuse(trace, "corrupt trace: a damaged header");
    if (header->length > size && !trace->file.being_written)
        return refuse(trace, "corrupt trace: cut short at %zu of %llu bytes", size,
                      (unsigned long long)header->length);
    return true;
}

static bool scan_file(cc_trace *trace)
{
    const cc_trace_header *header = (const cc_trace_header *)trace->file.bytes;
    if (!check_header(trace, header))
        return false;
    trace->process = header->process;
    trace->finished = header->state & CC_TRACE_FINISHED;
    trace->has_roles = header->state & CC_TRACE_HAS_ROLES;
    trace->incomplete = header->state & CC_TRACE_INCOMPLETE;
    trace->stop_cause = (int)header->stop_cause;
    trace->timed = header->ticks_per_second != 0;
    trace->first_tick = header->first_tick;
    trace->nanoseconds_per_tick = trace->timed ? 1e9 / (double)header->ticks_per_second : 0;

    scan pass = {.trace = trace, .header = header};
    uint64_t length = header->length;
    if (!scan_chunks(&pass, length < trace->file.size ? length : trace->file.size))
        return false;
    for (size_t i = 0; i < CC_COUNT(&trace->threads, cc_trace_thread_info); i++) {
        cc_trace_thread_info *thread = &CC_ITEMS(&trace->threads, cc_trace_thread_info)[i];
        if (!scan_window(&pass, thread, trace->file.being_written))
            return false;
    }
    /* Each thread can have been stopped between taking a number and completing its record. */
    uint64_t in_flight = CC_COUNT(&trace->threads, cc_trace_thread_info);
    if (pass.newest_sequence > pass.records + in_flight && !trace->file.being_written)
        return refuse(trace, "corrupt trace: %llu events are missing",
                      (unsigned long long)(pass.newest_sequence - pass.records));
    return true;
}

bool cc_trace_load(cc_trace *trace, const char *path)
{
    *trace = (cc_trace){0};
    const char *problem = cc_file_view_open(&trace->file, path);
    return problem ? refuse(trace, "%s", problem) : scan_file(trace);
}

bool cc_trace_load_bytes(cc_trace *trace, const void *bytes, size_t size)
{
    *trace = (cc_trace){.file = {.bytes = bytes, .size = size}, .borrowed = true};
    return scan_file(trace);
}

void cc_trace_unload(cc_trace *trace)
{
    for (size_t i = 0; i < CC_COUNT(&trace->threads, cc_trace_thread_info); i++) {
        cc_trace_thread_info *thread = &CC_ITEMS(&trace->threads, cc_trace_thread_info)[i];
        cc_buffer_free(&thread->chunks);
        free(thread->window_copy);
    }
    cc_buffer_free(&trace->threads);
    cc_buffer_free(&trace->names);
    cc_buffer_free(&trace->counters);
    cc_buffer_free(&trace->meanings);
    cc_map_free(&trace->thread_places);
    cc_map_free(&trace->name_places);
    if (!trace->borrowed)
        cc_unmap(trace->file.bytes, trace->file.size);
}
