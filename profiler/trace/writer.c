#include "trace/writer.h"

#include <errno.h>
#include <string.h>

#include "os/file.h"
#include "os/memory.h"
#include "os/thread.h"
#include "trace/event.h"

/* A thread's chunks double in size up to this, so a short-lived thread costs one page. */
enum {
    LARGEST_USUAL_CHUNK = 256 * 1024,
    MOST_NAME_CLASHES = 100,
};

typedef struct stream {
    uint32_t *next, *end;   /* the free part of `chunk` */
    cc_chunk_header *chunk; /* null if none is mapped */
    uint64_t last_seen;     /* the newest sequence number when this stream last wrote one */
    uint32_t thread;
    uint32_t chunk_count;
    uint32_t in_progress;
} stream;

static cc_trace_header *header;
static cc_file file = CC_NO_FILE;
static atomic_bool recording;
static cc_lock file_lock = CC_LOCK_INITIALIZER;

static _Atomic uint64_t newest_sequence;
static _Atomic uint32_t thread_count;
static _Atomic uint32_t untraced_symbols;

static CC_THREAD_LOCAL stream events;
static stream names;
static cc_lock names_lock = CC_LOCK_INITIALIZER;

static void leave_chunk(stream *of)
{
    if (of->chunk)
        cc_unmap(of->chunk, of->chunk->size);
    of->chunk = NULL;
    of->next = of->end = NULL;
}

static void end_thread(void)
{
    leave_chunk(&events);
}

/* The mappings are shared, so a child that wrote would write over its parent's records. */
static void abandon_in_child(void)
{
    recording = false;
    header = NULL;
    end_thread();
    cc_file_close(file);
    file = CC_NO_FILE;
}

static cc_file create_file(const char *path)
{
    cc_file created = cc_file_create(path);
    for (int clash = 0; created == CC_NO_FILE && errno == EEXIST && clash < MOST_NAME_CLASHES;
         clash++) {
        cc_buffer own = {0};
        cc_buffer_printf(&own, "%s.pid%u", path, cc_process_id());
        if (clash > 0)
            cc_buffer_printf(&own, "-%d", clash);
        created = own.failed ? CC_NO_FILE : cc_file_create(own.data);
        int cause = errno;
        cc_buffer_free(&own);
        errno = cause;
    }
    return created;
}

bool cc_trace_open(const char *path)
{
    file = create_file(path);
    if (file == CC_NO_FILE)
        return false;
    header = cc_file_extend(file, 0, cc_page_size());
    if (!header) {
        cc_file_close(file);
        return false;
    }
    header->version = CC_TRACE_VERSION;
    header->first_chunk = (uint32_t)cc_page_size();
    header->process = cc_process_id();
    header->length = header->first_chunk;
    memcpy(header->magic, CC_TRACE_MAGIC, sizeof header->magic);
    cc_at_fork_in_child(abandon_in_child);
    recording = true;
    return true;
}

void cc_trace_finish(void)
{
    if (header)
        header->state |= CC_TRACE_FINISHED;
}

void cc_trace_stop(int cause)
{
    if (atomic_exchange(&recording, false) && header) {
        header->stop_cause = (uint32_t)cause;
        header->state |= CC_TRACE_INCOMPLETE;
    }
}

uint32_t cc_trace_thread(void)
{
    if (events.thread == 0)
        events.thread = ++thread_count;
    return events.thread;
}

uint32_t cc_trace_set_in_progress(uint32_t event)
{
    uint32_t before = events.in_progress;
    events.in_progress = event;
    if (events.chunk)
        events.chunk->in_progress = event;
    return before;
}

static size_t next_chunk_size(const stream *of, size_t words)
{
    size_t page = cc_page_size();
    size_t size = of->chunk ? 2 * (size_t)of->chunk->size : page;
    size = size < LARGEST_USUAL_CHUNK ? size : LARGEST_USUAL_CHUNK;
    size_t needed = sizeof(cc_chunk_header) + words * sizeof(uint32_t);
    return ((size > needed ? size : needed) + page - 1) / page * page;
}

static cc_chunk_header *append_chunk(cc_chunk_header made)
{
    made.check = cc_chunk_check(&made);
    /* One at a time, so that whenever the process dies the chunks lie end to end. */
    cc_lock_take(&file_lock);
    cc_chunk_header *chunk = cc_file_extend(file, header->length, made.size);
    if (chunk) {
        *chunk = made;
        header->length += made.size;
    } else {
        cc_trace_stop(errno);
    }
    cc_lock_drop(&file_lock);
    return chunk;
}

static bool start_chunk(stream *of, size_t words)
{
    bool of_events = of == &events;
    cc_chunk_header made = {
        .magic = CC_CHUNK_MAGIC,
        .type = of_events ? CC_CHUNK_EVENTS : CC_CHUNK_NAMES,
        .size = (uint32_t)next_chunk_size(of, words),
        .thread = of_events ? cc_trace_thread() : 0,
        .os_thread = of_events ? cc_thread_id() : 0,
        .index = of->chunk_count++,
        .in_progress = of->in_progress,
    };
    cc_chunk_header *chunk = append_chunk(made);
    if (!chunk)
        return false;

    leave_chunk(of);
    of->chunk = chunk;
    of->next = (uint32_t *)(chunk + 1);
    of->end = (uint32_t *)chunk + made.size / sizeof(uint32_t);
    if (of_events)
        cc_at_thread_exit(end_thread);
    return true;
}

/* Takes room for `words` in the stream; null if there is none to be had. */
static uint32_t *claim(stream *in, size_t words)
{
    if (!atomic_load_explicit(&recording, memory_order_relaxed))
        return NULL;
    if ((!in->chunk || (size_t)(in->end - in->next) < words) && !start_chunk(in, words))
        return NULL;
    uint32_t *start = in->next;
    in->next += words;
    return start;
}

static uint64_t sequence_for(stream *in, cc_event_id event)
{
    if (in == &names)
        return 0;
    in->last_seen = event == CC_EVENT_Reordered ? newest_sequence : ++newest_sequence;
    return in->last_seen;
}

static void write_record(stream *in, cc_event_id event, const cc_buffer *fields)
{
    if (fields->failed || fields->size > CC_MAX_RECORD_SIZE) {
        cc_trace_stop(fields->failed ? ENOMEM : EMSGSIZE);
        return;
    }
    const size_t header_words = sizeof(cc_record_header) / sizeof(uint32_t);
    size_t field_words = (fields->size + sizeof(uint32_t) - 1) / sizeof(uint32_t);
    uint32_t *start = claim(in, header_words + field_words);
    if (!start)
        return;

    /* The length goes in first and the mark of completion last: see CC_RECORD_COMPLETE. */
    _Atomic uint32_t *first_word = (_Atomic uint32_t *)start;
    cc_record_header record = {
        .first_word = (uint32_t)(header_words + field_words) << CC_RECORD_WORDS_SHIFT,
        .event = (uint16_t)event,
    };
    atomic_store_explicit(first_word, record.first_word, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    record.sequence = sequence_for(in, event);
    memcpy(start + header_words, cc_buffer_text(fields), fields->size);
    record.check = cc_record_check(&record, start + header_words, field_words);
    memcpy(start, &record, sizeof record);
    atomic_store_explicit(first_word, record.first_word | CC_RECORD_COMPLETE, memory_order_release);
}

void cc_trace_write(cc_event_id event, const cc_buffer *fields)
{
    write_record(&events, event, fields);
}

void cc_trace_write_call(cc_word_tag tag, uint32_t symbol)
{
    /* A call has no sequence number, so say when other threads' events have come before it. */
    if (atomic_load_explicit(&newest_sequence, memory_order_relaxed) != events.last_seen)
        write_record(&events, CC_EVENT_Reordered, &(cc_buffer){0});
    uint32_t *word = claim(&events, 1);
    if (word)
        *word = symbol << CC_TAG_BITS | tag;
}

cc_counter_block *cc_trace_counters(uint32_t first_symbol, uint32_t count)
{
    size_t size = sizeof(cc_counter_block) + count * sizeof(cc_counter);
    cc_chunk_header made = {
        .magic = CC_CHUNK_MAGIC,
        .type = CC_CHUNK_COUNTERS,
        .size = (uint32_t)next_chunk_size(&(stream){0}, size / sizeof(uint32_t)),
    };
    cc_chunk_header *chunk = recording ? append_chunk(made) : NULL;
    cc_counter_block *block = chunk ? (cc_counter_block *)(chunk + 1) : cc_pages_take(size);
    if (block) {
        block->first_symbol = first_symbol;
        block->count = count;
    }
    return block;
}

uint32_t cc_trace_new_symbol(void)
{
    /* Counted in the header, so that a reader never meets a symbol above the count. */
    uint32_t symbol = header ? ++header->symbols : ++untraced_symbols;
    if (symbol > CC_MAX_SYMBOL) {
        cc_trace_stop(EOVERFLOW);
        return 0;
    }
    return symbol;
}

static void write_name_record(cc_event_id event, cc_buffer *fields)
{
    /* Tested before the lock, which in a forked child may be held by a thread that is gone. */
    if (recording) {
        cc_lock_take(&names_lock);
        write_record(&names, event, fields);
        cc_lock_drop(&names_lock);
    }
    cc_buffer_free(fields);
}

void cc_trace_name(uint32_t symbol, bool app, const cc_buffer *text)
{
    cc_buffer fields = {.failed = text->failed};
    cc_put_number(&fields, symbol);
    cc_put_number(&fields, app);
    cc_put_bytes(&fields, text->data, text->size);
    write_name_record(CC_EVENT_Name, &fields);
}

void cc_trace_bind_thread(uint32_t symbol)
{
    cc_buffer fields = {0};
    cc_put_number(&fields, symbol);
    cc_put_number(&fields, cc_trace_thread());
    write_name_record(CC_EVENT_ThreadBound, &fields);
}
