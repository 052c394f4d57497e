/* A run of bytes in a store that grows at its end, while other ropes grow beside it. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "trace/spill/store.h"

/* A zeroed one is empty. */
typedef struct cc_rope {
    uint64_t size;
    uint64_t first; /* the offset of its first piece */
    uint64_t end;   /* where its next byte goes */
    uint64_t room;  /* left in its last piece */
} cc_rope;

void cc_rope_append(cc_store *store, cc_rope *rope, const void *bytes, size_t size);
/* Orders ropes as strcmp would. */
int cc_rope_compare(cc_store *store, const cc_rope *a, const cc_rope *b);

typedef struct cc_rope_reader {
    cc_store *store;
    uint64_t size, done;
    uint64_t at, room; /* in the current piece */
} cc_rope_reader;

cc_rope_reader cc_rope_open(cc_store *store, const cc_rope *rope);
/* Returns how many bytes it gave: fewer than `size` only at the end. */
size_t cc_rope_read(cc_rope_reader *reader, void *bytes, size_t size);

/* Where text goes: to `file` if there is one, or else to the rope. */
typedef struct cc_sink {
    cc_store *store;
    cc_rope *rope;
    FILE *file;
} cc_sink;

/* If `text` has failed, so does the sink's store. */
void cc_sink_put(cc_sink sink, const cc_buffer *text);
void cc_sink_puts(cc_sink sink, const char *text);
void cc_sink_copy(cc_sink sink, cc_store *from, const cc_rope *rope);
