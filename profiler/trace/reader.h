/* Reads a trace. Opening checks the whole file, so nothing after that can fail and a corrupt
 * trace is refused before any of it is shown. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "os/file.h"
#include "trace/counters.h"
#include "trace/event.h"

typedef struct cc_name {
    const char *text; /* not terminated; null if the symbol was never named */
    size_t size;
    bool app;
    uint8_t roles;    /* for a function: bits from roles.h */
    uint32_t thread;  /* for a ThreadID: its number in the trace, or 0 */
    uint32_t meaning; /* for a counter: the place of its last in `meanings`, from 1; or 0 */
} cc_name;

/* Symbols are consecutive, so the index needs only one entry for each group of them. */
enum {
    CC_NAMES_IN_GROUP = 16
};

typedef struct cc_name_group {
    cc_name names[CC_NAMES_IN_GROUP];
} cc_name_group;

typedef struct cc_meaning_entry {
    cc_counter_meaning meaning;
    uint32_t earlier; /* the place of the same counter's previous meaning, from 1; or 0 */
} cc_meaning_entry;

typedef struct cc_words {
    const uint32_t *at, *end;
    bool timed;
} cc_words;

static inline ptrdiff_t cc_call_words(const cc_words *words)
{
    return words->timed ? 2 : 1;
}

/* What one chunk holds. */
typedef struct cc_chunk_events {
    cc_words words; /* all that is stored, if `packed` */
    bool packed;
} cc_chunk_events;

typedef struct cc_trace_thread_info {
    uint32_t number;
    uint32_t os_thread;
    uint32_t in_progress; /* the callback that had not returned, or 0 */
    uint32_t symbol;      /* of its ThreadID, or 0 */
    uint64_t last_sequence;
    uint32_t chunk_count;
    cc_buffer chunks;                     /* cc_chunk_events */
    const struct cc_chunk_header *window; /* while loading: the one whose turn has not come */
    void *window_copy;                    /* of the last, if the app may still change it */
} cc_trace_thread_info;

typedef struct cc_trace {
    cc_file_view file;
    uint32_t process;
    bool finished;
    bool incomplete;
    bool has_roles; /* its recorder knew of runtime-async methods */
    uint8_t roles;  /* all that any function has */
    bool has_arguments;
    int stop_cause;
    bool borrowed; /* `file` is the caller's memory */
    bool timed;
    uint64_t first_tick;
    double nanoseconds_per_tick;
    cc_buffer threads;    /* cc_trace_thread_info */
    cc_map thread_places; /* thread number to its place in `threads`, from 1 */
    cc_buffer names;      /* cc_name_group */
    cc_map name_places;   /* a group's number to its place in `names`, both from 1 */
    cc_buffer counters;   /* const cc_counter_block * */
    cc_buffer meanings;   /* cc_meaning_entry */
    char problem[160];
} cc_trace;

/* On failure the cause is in `problem`. Close the trace either way. */
bool cc_trace_load(cc_trace *trace, const char *path);
/* The same for a trace in memory, aligned to 8 bytes, which must outlast it. */
bool cc_trace_load_bytes(cc_trace *trace, const void *bytes, size_t size);
void cc_trace_unload(cc_trace *trace);

/* Gives back the memory that reading `words` took. They can be read again. */
void cc_trace_release(const cc_trace *trace, cc_words words);

/* The same for all that has been read. */
void cc_trace_release_all(const cc_trace *trace);

/* Why an incomplete trace stopped. */
const char *cc_trace_stop_reason(const cc_trace *trace);

/* Never null. */
const cc_name *cc_trace_name_of(const cc_trace *trace, uint32_t symbol);
/* `number` is the thread of an event or of a name. Its place is its index in `threads`. */
size_t cc_trace_thread_place(const cc_trace *trace, uint32_t number);
const cc_trace_thread_info *cc_trace_thread_of(const cc_trace *trace, uint32_t number);
/* Orders symbols by name. One thing can have several symbols, so this is also the test of equality.
 */
int cc_trace_compare_names(const cc_trace *trace, uint32_t a, uint32_t b);

/* Decodes the call or the complete record at the start of `words`, and steps over it. Returns
 * null, or what is wrong with it. The time is left as it was stored. */
const char *cc_trace_take(cc_words *words, uint32_t last_symbol, cc_event *event);
