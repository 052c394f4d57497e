/* What the writer shares with the recording hooks in asm/ARCH/record.S, which append a call to
 * the thread's chunk themselves whenever nothing else has to be written first. */
#pragma once

#define CC_STREAM_NEXT 0
#define CC_STREAM_END 8
#define CC_STREAM_LAST_SEEN 16
#define CC_STREAM_ERA 24

#ifndef __ASSEMBLER__
#include "os/thread.h"
#include "trace/format.h"

typedef struct cc_stream {
    uint32_t *next, *end;   /* the free part of `chunk` */
    uint64_t last_seen;     /* the newest sequence number when this stream last wrote one */
    uint32_t era;           /* the upper half of the time in its last record */
    cc_chunk_header *chunk; /* null if none is mapped */
    uint32_t thread;
    uint32_t chunk_count;
    uint32_t in_progress;
    uint32_t record_words;    /* in `chunk`; all others are calls */
    struct cc_packer *packer; /* null until calls have filled a window */
} cc_stream;

_Static_assert(offsetof(cc_stream, next) == CC_STREAM_NEXT &&
                   offsetof(cc_stream, end) == CC_STREAM_END &&
                   offsetof(cc_stream, last_seen) == CC_STREAM_LAST_SEEN &&
                   offsetof(cc_stream, era) == CC_STREAM_ERA,
               "the offsets that the hooks use");

/* Set in the newest sequence number once recording has stopped, so no stream has seen it. */
#define CC_SEQUENCE_STOPPED (UINT64_C(1) << 63)

/* Every call on every thread reads it, so it has a cache line to itself. */
typedef struct cc_sequence {
    _Alignas(128) _Atomic uint64_t newest;
} cc_sequence;

extern CC_THREAD_LOCAL cc_stream cc_thread_stream;
extern cc_sequence cc_shared_sequence;
#endif
