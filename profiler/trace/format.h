/* The layout of a trace file, version 3. docs/trace-format.md explains it.
 *
 * A header, then chunks. A chunk belongs to one thread, or to the names that all threads share,
 * and holds 32-bit words: a call is one word, and any other event is a record of several. In a
 * timed trace a call has a second word, and a thread's record two more. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define CC_TRACE_MAGIC "CORCHECK"

enum {
    CC_TRACE_VERSION = 3,
    CC_CHUNK_MAGIC = 0x4b4e4843, /* "CHNK" */
    CC_MAIN_THREAD = 1,          /* the first to write; after an attach, the process's first */
    CC_MAX_SYMBOL = (1 << 30) - 1,
    CC_MAX_RECORD_SIZE = 1 << 30,
    CC_WINDOW_SIZE = 256 * 1024,
};

enum {
    CC_TRACE_FINISHED = 1,   /* the runtime called Shutdown */
    CC_TRACE_INCOMPLETE = 2, /* recording stopped while the process ran on */
    CC_TRACE_HAS_ROLES = 4,  /* each hooked function has the roles of roles.h that fit it */
};

enum {
    CC_STOPPED_AT_LIMIT = 1 << 16
};

typedef struct cc_trace_header {
    char magic[8];
    uint32_t version;
    uint32_t first_chunk; /* its offset */
    uint32_t process;
    _Atomic uint32_t state;
    _Atomic uint64_t length;  /* the offset at which the last chunk ends */
    _Atomic uint32_t symbols; /* the highest symbol given out */
    uint32_t stop_cause;      /* if incomplete: an errno value, or CC_STOPPED_AT_LIMIT */
    /* Since version 2; zero before. */
    uint64_t copying_to; /* a chunk being copied to the end may have been written up to here */
    uint64_t ticks_per_second; /* 0 unless the trace is timed */
    uint64_t first_tick;
} cc_trace_header;

enum {
    CC_CHUNK_EVENTS = 1,
    CC_CHUNK_NAMES = 2,
    CC_CHUNK_COUNTERS = 3,
    /* A busy thread's latest events. Each time it fills, it is copied to the end of the file,
     * emptied, and given the next index. */
    CC_CHUNK_WINDOW = 4,
    CC_CHUNK_PACKED = 5, /* since version 3: a window's copy, as packed.h describes */
};

/* A window's index while it is being emptied. */
#define CC_NO_INDEX UINT32_MAX

typedef struct cc_chunk_header {
    uint32_t magic;
    uint32_t type;
    uint32_t size;   /* this header included */
    uint32_t thread; /* 0 unless it holds events */
    uint32_t os_thread;
    uint32_t index;       /* counts the thread's chunks from 0 */
    uint32_t check;       /* of the fields above, but for a window's index */
    uint32_t in_progress; /* in a thread's last chunk: the callback that has not returned, or 0 */
} cc_chunk_header;

typedef struct cc_counter {
    uint64_t calls;
    uint64_t nanoseconds;
    union {
        uint64_t longest;  /* in nanoseconds */
        uint64_t harmless; /* in a finding's counter: the repeats that are only warnings */
    };
    union {
        uint64_t active;        /* calls that have not returned */
        uint64_t of_one_method; /* in a finding's counter: 1 if each method has its own finding */
    };
} cc_counter;

/* A counters chunk holds one of these, which is updated in place. */
typedef struct cc_counter_block {
    /* The first counter's symbol; the next counter has the next. CounterMeaning records say what
     * each counts. 0 for the block that counts findings by their numbers. */
    uint32_t first_symbol;
    uint32_t count;
    uint32_t thread; /* that uses the block now */
    uint32_t unused;
    cc_counter counters[];
} cc_counter_block;

/* The low two bits of a word. The rest of a call's word is the function's symbol. */
typedef enum cc_word_tag {
    CC_WORD_RECORD,
    CC_WORD_ENTER,
    CC_WORD_LEAVE,
    CC_WORD_TAILCALL,
} cc_word_tag;

enum {
    CC_TAG_BITS = 2,
    CC_TAG_MASK = 3,
    CC_RECORD_COMPLETE = 4,   /* set last, so a record cut short by a crash is known for one */
    CC_RECORD_WORDS_SHIFT = 3 /* the rest of a record's first word is its length in words */
};

/* Followed by the 64-bit time if there is one, the event's fields, and zeros up to a whole word. */
typedef struct cc_record_header {
    uint32_t first_word;
    uint16_t event;
    uint16_t check; /* of the event, the sequence number and what follows */
    uint64_t sequence;
} cc_record_header;

uint64_t cc_check_mix(uint64_t hash, uint64_t value);
uint32_t cc_chunk_check(const cc_chunk_header *chunk);
uint16_t cc_record_check(const cc_record_header *record, const uint32_t *fields, size_t words);
