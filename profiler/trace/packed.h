/* A full window, made smaller on its way to the file, where every new page costs the kernel time.
 *
 * Calls repeat in long runs of whole words. LZ4 and Zstandard look for short runs of bytes, and
 * take longer over a window than the kernel takes to write it unpacked.
 *
 * The header is followed by three parts, and by zeros up to a multiple of 8 bytes:
 *
 *   records  each unchanged, after a word that counts the calls since the record before
 *   steps    all the calls, one word for each step: either a call, or a repeat of earlier ones
 *   times    in a timed trace, each call's ticks since the call before, in groups. A group is a
 *            word that gives a width of 1, 2 or 4 bytes, then CC_TIMES_IN_GROUP numbers that wide
 */
#pragma once

#include <stdbool.h>

#include "trace/format.h"

enum {
    CC_WINDOW_WORDS = CC_WINDOW_SIZE / sizeof(uint32_t),
    CC_TIMES_IN_GROUP = 64,
    /* A repeat has no tag. Above the tag's bits is its length, then how far back it starts. */
    CC_REPEAT_DISTANCE_SHIFT = 16,
    CC_LONGEST_REPEAT = (1 << (CC_REPEAT_DISTANCE_SHIFT - CC_TAG_BITS)) - 1,
};

typedef struct cc_packed {
    uint64_t check; /* of all that follows */
    uint32_t calls;
    uint32_t record_words, step_words, time_words;
    uint32_t words[];
} cc_packed;

/* In bytes, with the header and the padding. */
static inline uint64_t cc_packed_size(const cc_packed *packed)
{
    uint64_t words = (uint64_t)packed->record_words + packed->step_words + packed->time_words;
    return sizeof *packed + (words + 1) / 2 * sizeof(uint64_t);
}

uint64_t cc_packed_check(const cc_packed *packed);

/* The memory that packing works in. Only the part that it needs becomes resident. */
typedef struct cc_packer cc_packer;

/* Null without memory. Neither calls malloc. */
cc_packer *cc_packer_new(void);
void cc_packer_free(cc_packer *packer);

/* Packs at most a window's words. The result lasts until the packer's next use. Null if the words
 * are not all calls and complete records. */
const cc_packed *cc_pack(cc_packer *packer, const uint32_t *words, size_t count, bool timed,
                         bool has_records);

/* Null, or what is wrong with the `size` bytes. Of the records it checks only their places. */
const char *cc_packed_problem(const cc_packed *packed, size_t size, bool timed,
                              uint32_t last_symbol);
/* Writes the calls of a sound `packed` as they were in the window. `calls` has CC_WINDOW_WORDS. */
void cc_unpack_calls(const cc_packed *packed, bool timed, uint32_t *calls);
