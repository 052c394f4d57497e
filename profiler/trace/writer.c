#include "trace/writer.h"

#include <errno.h>
#include <string.h>

#include "os/file.h"
#include "os/fresh_start.h"
#include "os/memory.h"
#include "os/thread.h"
#include "trace/event.h"
#include "trace/packed.h"
#include "trace/stream.h"

enum {
    /* A thread's chunks double in size up to this, so a short-lived thread costs one page. One of
     * this size is kept as a window: copying it out costs less than mapping new pages would. */
    LARGEST_USUAL_CHUNK = CC_WINDOW_SIZE,
    MOST_NAME_CLASHES = 100,
};

static cc_trace_header *header;
static cc_file file = CC_NO_FILE;
static atomic_bool recording;
static cc_lock file_lock = CC_LOCK_INITIALIZER;

static uint64_t size_limit = UINT64_MAX;
static cc_clock trace_clock; /* zeroed unless the trace is timed */

cc_sequence cc_shared_sequence;
static _Atomic uint32_t thread_count;
static bool awaits_main_thread;
static _Atomic uint32_t untraced_symbols;

CC_THREAD_LOCAL cc_stream cc_thread_stream;
static cc_stream names;
static cc_lock names_lock = CC_LOCK_INITIALIZER;

/* What a thread has from before a fresh start belongs to a trace that is closed. */
static inline cc_stream *own_stream(void)
{
    static CC_THREAD_LOCAL unsigned fresh_starts;
    if (!CC_LIBRARIES_UNLOAD && fresh_starts != cc_fresh_starts) {
        fresh_starts = cc_fresh_starts;
        cc_thread_stream = (cc_stream){0};
    }
    return &cc_thread_stream;
}

static void leave_chunk(cc_stream *of)
{
    if (of->chunk)
        cc_unmap(of->chunk, of->chunk->size);
    of->chunk = NULL;
    of->next = of->end = NULL;
}

static void end_thread(void)
{
    leave_chunk(own_stream());
    cc_packer_free(cc_thread_stream.packer);
    cc_thread_stream.packer = NULL;
}

/* The mappings are shared, so a forked child that wrote would write over its parent's records. */
static void abandon(void)
{
    recording = false;
    cc_shared_sequence.newest |= CC_SEQUENCE_STOPPED;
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

static void begin_header(cc_trace_header *made, size_t size)
{
    made->version = CC_TRACE_VERSION;
    made->first_chunk = (uint32_t)size;
    made->process = cc_process_id();
    made->length = size;
    memcpy(made->magic, CC_TRACE_MAGIC, sizeof made->magic);
}

/* A file that cannot have a mapped page may still take a bare header. If not, it stays empty. */
static void leave_cause(int cause)
{
    cc_trace_header bare = {.state = CC_TRACE_INCOMPLETE, .stop_cause = (uint32_t)cause};
    begin_header(&bare, sizeof bare);
    cc_file_write(file, 0, &bare, sizeof bare, "", sizeof bare);
    errno = cause;
}

bool cc_trace_open(const char *path)
{
    file = create_file(path);
    if (file == CC_NO_FILE)
        return false;
    header = cc_file_extend(file, 0, cc_page_size());
    if (!header) {
        leave_cause(errno);
        cc_file_close(file);
        file = CC_NO_FILE;
        return false;
    }
    begin_header(header, cc_page_size());
    static bool awaits_forks; /* a handler goes only when its library does */
    if (!awaits_forks)
        cc_at_fork_in_child(abandon);
    awaits_forks = true;
    cc_outlast_fresh_starts(&awaits_forks, sizeof awaits_forks);
    recording = true;
    return true;
}

void cc_trace_keep_time(cc_clock clock)
{
    trace_clock = clock;
    if (header) {
        header->first_tick = cc_clock_read(&clock);
        header->ticks_per_second = clock.ticks_per_second;
    }
}

const cc_clock *cc_trace_clock(void)
{
    return trace_clock.ticks_per_second ? &trace_clock : NULL;
}

void cc_trace_limit(uint64_t size)
{
    size_limit = size;
}

void cc_trace_finish(void)
{
    if (header)
        header->state |= CC_TRACE_FINISHED;
}

void cc_trace_resume(void)
{
    if (header)
        header->state &= ~(uint32_t)CC_TRACE_FINISHED;
}

void cc_trace_close(void)
{
    const cc_trace_header *mapped = header;
    if (!mapped)
        return;
    cc_trace_set_in_progress(0);
    abandon();
    cc_unmap_file(mapped);
}

void cc_trace_stop(int cause)
{
    cc_shared_sequence.newest |= CC_SEQUENCE_STOPPED;
    if (atomic_exchange(&recording, false) && header) {
        header->stop_cause = (uint32_t)cause;
        header->state |= CC_TRACE_INCOMPLETE;
    }
}

void cc_trace_await_main_thread(void)
{
    uint32_t none = 0;
    awaits_main_thread |= atomic_compare_exchange_strong(&thread_count, &none, CC_MAIN_THREAD);
}

uint32_t cc_trace_thread(void)
{
    if (own_stream()->thread == 0) {
        bool is_main = awaits_main_thread && cc_thread_id() == cc_main_thread_id();
        cc_thread_stream.thread = is_main ? CC_MAIN_THREAD : ++thread_count;
    }
    return cc_thread_stream.thread;
}

uint32_t cc_trace_set_in_progress(uint32_t event)
{
    uint32_t before = own_stream()->in_progress;
    cc_thread_stream.in_progress = event;
    cc_hold_signals();
    if (cc_thread_stream.chunk)
        cc_thread_stream.chunk->in_progress = event;
    cc_release_signals();
    return before;
}

static size_t next_chunk_size(const cc_stream *of, size_t words)
{
    size_t page = cc_page_size();
    size_t size = of->chunk ? 2 * (size_t)of->chunk->size : page;
    size = size < LARGEST_USUAL_CHUNK ? size : LARGEST_USUAL_CHUNK;
    size_t needed = sizeof(cc_chunk_header) + words * sizeof(uint32_t);
    return ((size > needed ? size : needed) + page - 1) / page * page;
}

/* Nothing may follow a failure, which can have left part of a copy at the end of the file. */
static bool has_room_for(size_t size)
{
    if (recording && header->length + size <= size_limit)
        return true;
    errno = CC_STOPPED_AT_LIMIT;
    return false;
}

static cc_chunk_header *append_chunk(cc_chunk_header made)
{
    made.check = cc_chunk_check(&made);
    /* One at a time, so that whenever the process dies the chunks lie end to end. */
    cc_lock_take(&file_lock);
    cc_chunk_header *chunk =
        has_room_for(made.size) ? cc_file_extend(file, header->length, made.size) : NULL;
    if (chunk) {
        *chunk = made;
        header->length += made.size;
    } else {
        cc_trace_stop(errno);
    }
    cc_lock_drop(&file_lock);
    return chunk;
}

/* Null if packing would gain little or nothing: only calls get smaller. */
static const cc_packed *packed_window(cc_stream *of)
{
    const uint32_t *words = (const uint32_t *)(of->chunk + 1);
    size_t count = (size_t)(of->next - words);
    if (of->record_words > count / 2 || (!of->packer && !(of->packer = cc_packer_new())))
        return NULL;
    const cc_packed *packed =
        cc_pack(of->packer, words, count, cc_trace_clock(), of->record_words > 0);
    return packed && cc_packed_size(packed) < count * sizeof *words ? packed : NULL;
}

static bool append_copy(cc_stream *of)
{
    const cc_packed *packed = packed_window(of);
    const void *contents = packed ? (const void *)packed : of->chunk + 1;
    cc_chunk_header made = *of->chunk;
    made.type = packed ? CC_CHUNK_PACKED : CC_CHUNK_EVENTS;
    if (packed)
        made.size = (uint32_t)(sizeof made + cc_packed_size(packed));
    made.check = cc_chunk_check(&made);
    cc_lock_take(&file_lock);
    uint64_t start = header->length;
    bool copied = has_room_for(made.size);
    if (copied) {
        header->copying_to = start + made.size;
        copied = cc_file_write(file, start, &made, sizeof made, contents, made.size);
    }
    if (copied)
        header->length += made.size;
    else
        cc_trace_stop(errno);
    cc_lock_drop(&file_lock);
    return copied;
}

/* At every step the file holds the window's events once: a reader passes over a window whose index
 * a chunk has taken. */
static bool empty_window(cc_stream *of)
{
    if (!append_copy(of))
        return false;
    _Atomic uint32_t *index = (_Atomic uint32_t *)&of->chunk->index;
    *index = CC_NO_INDEX;
    atomic_thread_fence(memory_order_seq_cst);
    of->next = (uint32_t *)(of->chunk + 1);
    of->record_words = 0;
    memset(of->next, 0, of->chunk->size - sizeof *of->chunk);
    *index = of->chunk_count++;
    return true;
}

static bool start_chunk(cc_stream *of, size_t words)
{
    bool of_events = of == &cc_thread_stream;
    size_t size = next_chunk_size(of, words);
    bool is_window = of_events && size == LARGEST_USUAL_CHUNK;
    if (is_window && of->chunk && of->chunk->type == CC_CHUNK_WINDOW) {
        cc_hold_signals(); /* a handler that wrote a record would find the window half emptied */
        bool emptied = empty_window(of);
        cc_release_signals();
        return emptied;
    }
    cc_chunk_header made = {
        .magic = CC_CHUNK_MAGIC,
        .type = is_window   ? CC_CHUNK_WINDOW
                : of_events ? CC_CHUNK_EVENTS
                            : CC_CHUNK_NAMES,
        .size = (uint32_t)size,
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
    of->record_words = 0;
    of->next = (uint32_t *)(chunk + 1);
    of->end = (uint32_t *)chunk + made.size / sizeof(uint32_t);
    if (of_events)
        cc_at_thread_exit(end_thread);
    return true;
}

/* Takes room for `words` in the stream; null if there is none to be had. */
static uint32_t *claim(cc_stream *in, size_t words)
{
    if (!atomic_load_explicit(&recording, memory_order_relaxed))
        return NULL;
    if ((!in->chunk || (size_t)(in->end - in->next) < words) && !start_chunk(in, words))
        return NULL;
    uint32_t *start = in->next;
    in->next += words;
    return start;
}

static uint64_t sequence_for(cc_stream *in, cc_event_id event)
{
    if (in == &names)
        return 0;
    uint64_t newest =
        event == CC_EVENT_Reordered ? cc_shared_sequence.newest : ++cc_shared_sequence.newest;
    in->last_seen = newest & ~CC_SEQUENCE_STOPPED;
    return in->last_seen;
}

/* 0 unless the trace is timed. */
static uint64_t now(void)
{
    return cc_trace_clock() ? cc_clock_read(&trace_clock) : 0;
}

static void write_record(cc_stream *in, cc_event_id event, uint64_t ticks, const cc_buffer *fields)
{
    if (fields->failed || fields->size > CC_MAX_RECORD_SIZE) {
        cc_trace_stop(fields->failed ? ENOMEM : EMSGSIZE);
        return;
    }
    const size_t header_words = sizeof(cc_record_header) / sizeof(uint32_t);
    size_t time_words = in != &names && cc_trace_clock() ? sizeof ticks / sizeof(uint32_t) : 0;
    size_t field_words = time_words + (fields->size + sizeof(uint32_t) - 1) / sizeof(uint32_t);
    uint32_t *start = claim(in, header_words + field_words);
    if (!start)
        return;
    in->record_words += (uint32_t)(header_words + field_words);

    /* The length goes in first and the mark of completion last: see CC_RECORD_COMPLETE. */
    _Atomic uint32_t *first_word = (_Atomic uint32_t *)start;
    cc_record_header record = {
        .first_word = (uint32_t)(header_words + field_words) << CC_RECORD_WORDS_SHIFT,
        .event = (uint16_t)event,
    };
    atomic_store_explicit(first_word, record.first_word, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    record.sequence = sequence_for(in, event);
    in->era = (uint32_t)(ticks >> 32);
    memcpy(start + header_words, &ticks, time_words * sizeof(uint32_t));
    memcpy(start + header_words + time_words, cc_buffer_text(fields), fields->size);
    record.check = cc_record_check(&record, start + header_words, field_words);
    memcpy(start, &record, sizeof record);
    atomic_store_explicit(first_word, record.first_word | CC_RECORD_COMPLETE, memory_order_release);
}

void cc_trace_write(cc_event_id event, const cc_buffer *fields)
{
    cc_hold_signals();
    write_record(own_stream(), event, now(), fields);
    cc_release_signals();
}

void cc_trace_write_call(cc_word_tag tag, uint32_t symbol)
{
    cc_stream *own = own_stream();
    uint64_t ticks = now();
    /* A call has no sequence number and half of a time. It takes the rest from the last record. */
    if (atomic_load_explicit(&cc_shared_sequence.newest, memory_order_relaxed) != own->last_seen ||
        ticks >> 32 != own->era)
        write_record(own, CC_EVENT_Reordered, ticks, &(cc_buffer){0});
    bool timed = cc_trace_clock();
    uint32_t *words = claim(own, timed ? 2 : 1);
    uint64_t call = ticks << 32 | symbol << CC_TAG_BITS | tag;
    if (words && timed)
        memcpy(words, &call, sizeof call);
    else if (words)
        *words = (uint32_t)call;
}

cc_counter_block *cc_trace_counters(uint32_t first_symbol, uint32_t count)
{
    size_t size = sizeof(cc_counter_block) + count * sizeof(cc_counter);
    cc_chunk_header made = {
        .magic = CC_CHUNK_MAGIC,
        .type = CC_CHUNK_COUNTERS,
        .size = (uint32_t)next_chunk_size(&(cc_stream){0}, size / sizeof(uint32_t)),
    };
    cc_chunk_header *chunk = recording ? append_chunk(made) : NULL;
    cc_counter_block *block = chunk ? (cc_counter_block *)(chunk + 1) : cc_pages_take(size);
    if (block) {
        block->first_symbol = first_symbol;
        block->count = count;
    }
    return block;
}

uint32_t cc_trace_new_symbols(uint32_t count)
{
    /* Counted in the header, so that a reader never meets a symbol above the count. */
    uint32_t last = atomic_fetch_add(header ? &header->symbols : &untraced_symbols, count) + count;
    if (last > CC_MAX_SYMBOL) {
        cc_trace_stop(EOVERFLOW);
        return 0;
    }
    return last - count + 1;
}

uint32_t cc_trace_new_symbol(void)
{
    return cc_trace_new_symbols(1);
}

static void write_name_record(cc_event_id event, cc_buffer *fields)
{
    /* Tested before the lock, which in a forked child may be held by a thread that is gone. */
    if (recording) {
        cc_lock_take(&names_lock);
        write_record(&names, event, 0, fields);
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

void cc_trace_promise_roles(void)
{
    if (header)
        header->state |= CC_TRACE_HAS_ROLES;
}

void cc_trace_give_roles(uint32_t symbol, uint32_t roles)
{
    cc_buffer fields = {0};
    cc_put_number(&fields, symbol);
    cc_put_number(&fields, roles);
    write_name_record(CC_EVENT_FunctionRoles, &fields);
}

void cc_trace_bind_thread(uint32_t symbol)
{
    cc_buffer fields = {0};
    cc_put_number(&fields, symbol);
    cc_put_number(&fields, cc_trace_thread());
    write_name_record(CC_EVENT_ThreadBound, &fields);
}

void cc_trace_explain_counter(cc_counter_meaning meaning)
{
    cc_buffer fields = {0};
    cc_put_number(&fields, meaning.symbol);
    cc_put_number(&fields, meaning.counts);
    cc_put_bytes(&fields, meaning.name.start, meaning.name.size);
    cc_put_bytes(&fields, meaning.detail.start, meaning.detail.size);
    cc_put_bytes(&fields, meaning.place.start, meaning.place.size);
    cc_put_number(&fields, meaning.offset);
    write_name_record(CC_EVENT_CounterMeaning, &fields);
}
