/* Packs a window, as packed.h declares. This runs inside a hook, for every call recorded, so its
 * loops are written to become vector code. */
#include <string.h>

#include "os/file.h"
#include "os/memory.h"
#include "trace/packed.h"

enum {
    PLACE_BITS = 12,
    STRIDE = 16, /* the calls that are compared at once */
    CALLS_BETWEEN_TESTS = 64,
};

typedef uint32_t four __attribute__((vector_size(16)));
typedef uint64_t two __attribute__((vector_size(16)));

struct cc_packer {
    uint16_t places[1 << PLACE_BITS]; /* in the calls, by hash_of_next */
    uint32_t calls[CC_WINDOW_WORDS];
    uint32_t times[1 + CC_WINDOW_WORDS / 2 + CC_TIMES_IN_GROUP]; /* after a first of 0 */
    uint64_t packed[CC_WINDOW_WORDS];
};

cc_packer *cc_packer_new(void)
{
    return cc_pages_take(sizeof(cc_packer));
}

void cc_packer_free(cc_packer *packer)
{
    if (packer)
        cc_unmap(packer, sizeof *packer);
}

static inline four four_at(const uint32_t *words)
{
    four loaded;
    memcpy(&loaded, words, sizeof loaded);
    return loaded;
}

static inline uint64_t pair_at(const uint32_t *words)
{
    uint64_t loaded;
    memcpy(&loaded, words, sizeof loaded);
    return loaded;
}

static inline uint64_t either_half(four words)
{
    return ((two)words)[0] | ((two)words)[1];
}

/* Each word that is not 0 becomes a bit of its own. */
static inline four bits_of(four words)
{
    return (four)(words != 0) & (four){1, 2, 4, 8};
}

/* Copies the calls at `at` to `calls`, and any times to `times`. Returns how many there were. */
static inline size_t take_calls(const uint32_t *restrict at, const uint32_t *end, bool timed,
                                uint32_t *restrict calls, uint32_t *restrict times)
{
    size_t step = timed ? 2 : 1, most = (size_t)(end - at) / step, taken = 0;
    for (; most - taken >= CALLS_BETWEEN_TESTS; taken += CALLS_BETWEEN_TESTS) {
        uint32_t tagged = 1;
        for (size_t i = taken; i < taken + CALLS_BETWEEN_TESTS; i++) {
            calls[i] = at[i * step];
            if (timed)
                times[i] = at[i * step + 1];
            tagged &= calls[i] | calls[i] >> 1;
        }
        if (!tagged)
            break;
    }
    for (; taken < most && (at[taken * step] & CC_TAG_MASK); taken++) {
        calls[taken] = at[taken * step];
        if (timed)
            times[taken] = at[taken * step + 1];
    }
    return taken;
}

/* Puts the records in `packed`, and the calls and their times in the packer. */
static bool separate(cc_packer *packer, cc_packed *packed, const uint32_t *at, const uint32_t *end,
                     bool timed)
{
    for (;;) {
        uint32_t *to = packer->calls + packed->calls, *times = packer->times + 1 + packed->calls;
        size_t calls =
            timed ? take_calls(at, end, true, to, times) : take_calls(at, end, false, to, NULL);
        packed->calls += (uint32_t)calls;
        at += timed ? 2 * calls : calls;
        if (at == end)
            return true;
        uint32_t length = *at >> CC_RECORD_WORDS_SHIFT;
        if ((*at & (CC_TAG_MASK | CC_RECORD_COMPLETE)) != CC_RECORD_COMPLETE || length == 0 ||
            length > end - at)
            return false;
        packed->words[packed->record_words] = (uint32_t)calls;
        memcpy(packed->words + packed->record_words + 1, at, length * sizeof *at);
        packed->record_words += 1 + length;
        at += length;
    }
}

/* A repeat is looked for where the next eight calls were last seen together. With fewer, the place
 * found is recent and its repeat short; with more, irregular calls seldom find any. */
static inline size_t hash_of_next(const uint32_t *calls)
{
    return (pair_at(calls) * 0x9e3779b97f4a7c15 + pair_at(calls + 2) * 0xc2b2ae3d27d4eb4f +
            pair_at(calls + 4) * 0xd6e8feb86659fd93 + pair_at(calls + 6) * 0xff51afd7ed558ccd) >>
           (64 - PLACE_BITS);
}

/* A STRIDE of calls can be read at `last`. */
static inline size_t length_of_repeat(const uint32_t *earlier, const uint32_t *start,
                                      const uint32_t *last)
{
    const uint32_t *at = start;
    for (; at <= last; at += STRIDE, earlier += STRIDE) {
        four a = four_at(at) ^ four_at(earlier), b = four_at(at + 4) ^ four_at(earlier + 4);
        four c = four_at(at + 8) ^ four_at(earlier + 8),
             d = four_at(at + 12) ^ four_at(earlier + 12);
        if (either_half(a | b | c | d) == 0)
            continue;
        uint64_t differing =
            either_half(bits_of(a) | bits_of(b) << 4 | bits_of(c) << 8 | bits_of(d) << 12);
        at += __builtin_ctz((uint32_t)(differing | differing >> 32));
        break;
    }
    return (size_t)(at - start);
}

static uint32_t *put_steps(cc_packer *packer, const uint32_t *calls, size_t count, uint32_t *out)
{
    memset(packer->places, 0, sizeof packer->places);
    size_t at = 0;
    while (at + STRIDE <= count) {
        uint16_t *place = &packer->places[hash_of_next(calls + at)];
        size_t earlier = *place;
        *place = (uint16_t)at;
        if (pair_at(calls + earlier) != pair_at(calls + at) || at == 0) {
            *out++ = calls[at++];
            continue;
        }
        size_t length = length_of_repeat(calls + earlier, calls + at, calls + count - STRIDE);
        uint32_t distance = (uint32_t)(at - earlier) << CC_REPEAT_DISTANCE_SHIFT;
        for (at += length; length > CC_LONGEST_REPEAT; length -= CC_LONGEST_REPEAT)
            *out++ = distance | CC_LONGEST_REPEAT << CC_TAG_BITS;
        *out++ = distance | (uint32_t)length << CC_TAG_BITS;
    }
    while (at < count)
        *out++ = calls[at++];
    return out;
}

#define PUT_NARROWED(type, out, gaps)                                                              \
    do {                                                                                           \
        type narrowed[CC_TIMES_IN_GROUP];                                                          \
        for (size_t i = 0; i < CC_TIMES_IN_GROUP; i++)                                             \
            narrowed[i] = (type)(gaps)[i];                                                         \
        *(out)++ = sizeof(type);                                                                   \
        memcpy(out, narrowed, sizeof narrowed);                                                    \
        (out) += sizeof narrowed / sizeof *(out);                                                  \
    } while (0)

static uint32_t *put_times(uint32_t *times, size_t count, uint32_t *out)
{
    for (size_t i = 1; i < CC_TIMES_IN_GROUP; i++)
        times[count + i] = times[count];
    for (const uint32_t *group = times; group < times + count; group += CC_TIMES_IN_GROUP) {
        uint32_t gaps[CC_TIMES_IN_GROUP], bits = 0;
        for (size_t i = 0; i < CC_TIMES_IN_GROUP; i++) {
            gaps[i] = group[i + 1] - group[i];
            bits |= gaps[i];
        }
        if (bits <= UINT8_MAX)
            PUT_NARROWED(uint8_t, out, gaps);
        else if (bits <= UINT16_MAX)
            PUT_NARROWED(uint16_t, out, gaps);
        else
            PUT_NARROWED(uint32_t, out, gaps);
    }
    return out;
}

uint64_t cc_packed_check(const cc_packed *packed)
{
    const uint32_t *at = (const uint32_t *)(&packed->check + 1);
    const uint32_t *end = (const uint32_t *)packed + cc_packed_size(packed) / sizeof *at;
    uint64_t sum = 0, sum_of_sums = 0;
    for (; at < end; at += 2) {
        sum += pair_at(at);
        sum_of_sums += sum;
    }
    return cc_check_mix(cc_check_mix(0, sum), sum_of_sums);
}

const cc_packed *cc_pack(cc_packer *packer, const uint32_t *words, size_t count, bool timed,
                         bool has_records)
{
    cc_packed *packed = (cc_packed *)packer->packed;
    bool only_calls = !timed && !has_records;
    *packed = (cc_packed){.calls = only_calls ? (uint32_t)count : 0};
    if (!only_calls && !separate(packer, packed, words, words + count, timed))
        return NULL;
    uint32_t *steps = packed->words + packed->record_words;
    uint32_t *times = put_steps(packer, only_calls ? words : packer->calls, packed->calls, steps);
    uint32_t *end = timed ? put_times(packer->times, packed->calls, times) : times;
    *end = 0;
    packed->step_words = (uint32_t)(times - steps);
    packed->time_words = (uint32_t)(end - times);
    packed->check = cc_packed_check(packed);
    return packed;
}
