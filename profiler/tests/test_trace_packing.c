/* Packed windows give back exactly what was written, and damaged ones are refused. */
#include <stdlib.h>
#include <string.h>

#include "recording.h"
#include "script.h"
#include "trace/merge.h"
#include "trace/packed.h"
#include "trace/writer.h"
#include "unit.h"

enum {
    SYMBOLS = 500,
    EVENTS = 400000,
    MOST_WORDS = CC_WINDOW_WORDS - sizeof(cc_chunk_header) / sizeof(uint32_t),
};

static uint64_t seed;

static uint32_t below(uint32_t limit)
{
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(seed >> 32) % limit;
}

static uint32_t any_call(void)
{
    return below(SYMBOLS) << CC_TAG_BITS | (CC_WORD_ENTER + below(3));
}

/* New calls and repeats of every length and distance, with gaps of time of every width. */
static void fill(uint32_t *words, size_t calls, bool timed)
{
    size_t step = timed ? 2 : 1;
    uint32_t time = below(UINT32_MAX), novelty = 1 + below(40);
    for (size_t at = 0; at < calls;) {
        uint32_t distance =
            at > 0 && below(novelty) > 0 ? 1 + below((uint32_t)at) % (2U << below(16)) : 0;
        uint32_t length = distance ? 1 + below(2U << below(16)) : 1, longest_gap = 2U << below(31);
        for (; length > 0 && at < calls; length--, at++) {
            words[at * step] = distance ? words[(at - distance) * step] : any_call();
            if (timed)
                words[at * step + 1] = time += below(longest_gap);
        }
    }
}

TEST(calls_and_their_times_come_back_as_they_were)
{
    static uint32_t unpacked[CC_WINDOW_WORDS];
    cc_packer *packer = cc_packer_new();
    for (unsigned round = 0; round < 120; round++) {
        seed = round;
        bool timed = round % 2;
        size_t step = timed ? 2 : 1, most = MOST_WORDS / step;
        size_t calls = round % 3 == 0 ? most : 1 + below(round % 3 == 1 ? 200 : (uint32_t)most);
        uint32_t *words = calloc(calls * step, sizeof *words); /* ASan sees a read past it */
        fill(words, calls, timed);
        const cc_packed *packed = cc_pack(packer, words, calls * step, timed, round % 4 == 0);
        assert_int_equal(packed->calls, calls);
        assert_null(cc_packed_problem(packed, cc_packed_size(packed), timed, SYMBOLS));
        cc_unpack_calls(packed, timed, unpacked);
        assert_memory_equal(unpacked, words, calls * step * sizeof *words);
        free(words);
    }
    cc_packer_free(packer);
}

/* Sealed again, each is either refused or stays within its buffers, which ASan watches. */
TEST(a_changed_bit_is_noticed_and_a_forged_one_does_no_harm)
{
    enum {
        CALLS = 1000
    };
    static uint32_t words[2 * CALLS], unpacked[CC_WINDOW_WORDS];
    cc_packer *packer = cc_packer_new();
    unsigned refused = 0;
    for (unsigned round = 0; round < 2000; round++) {
        seed = round;
        bool timed = round % 2;
        fill(words, CALLS, timed);
        const cc_packed *sound = cc_pack(packer, words, timed ? 2 * CALLS : CALLS, timed, false);
        size_t size = cc_packed_size(sound);
        cc_packed *packed = memcpy(malloc(size), sound, size);
        ((uint8_t *)packed)[below((uint32_t)size)] ^= (uint8_t)(1 << below(8));
        assert_non_null(cc_packed_problem(packed, size, timed, SYMBOLS));
        if (cc_packed_size(packed) == size)
            packed->check = cc_packed_check(packed);
        if (cc_packed_problem(packed, size, timed, SYMBOLS))
            refused++;
        else
            cc_unpack_calls(packed, timed, unpacked);
        free(packed);
    }
    assert_in_range(refused, 200, 1800);
    cc_packer_free(packer);
}

/* The script and the check both follow this: 0 for a record, or else a call. Records come singly,
 * in bursts, and not at all for several windows. */
static uint32_t next_event(uint32_t number)
{
    uint32_t rarity[] = {1000, 2, EVENTS, 30};
    if (below(rarity[number * CC_LENGTH(rarity) / EVENTS]) == 0)
        return 0;
    return below(50) ? (number % 37) << CC_TAG_BITS | CC_WORD_ENTER : any_call();
}

static bool keeps_time;

static void write_events(void)
{
    if (keeps_time)
        cc_trace_keep_time((cc_clock){true, 1000000000});
    cc_trace_new_symbols(SYMBOLS);
    seed = 1;
    for (uint32_t number = 0; number < EVENTS; number++) {
        uint32_t call = next_event(number);
        if (call)
            cc_trace_write_call(call & CC_TAG_MASK, call >> CC_TAG_BITS);
        else
            EVENT(ExceptionOSHandlerEnter, number);
    }
    /* Its chunk follows a packed one, and so starts in the middle of a page. */
    cc_trace_counters(0, 1)->counters[0].calls = 1;
}

static void check_event(void *context, const cc_event *event)
{
    uint32_t *number = context, call = next_event(*number);
    if (call) {
        assert_int_equal(event->id, CC_EVENT_FunctionEnter3 + (call & CC_TAG_MASK) - CC_WORD_ENTER);
        assert_int_equal(event->fields[0].value.symbol, call >> CC_TAG_BITS);
    } else {
        assert_int_equal(event->fields[0].value.number, *number);
    }
    ++*number;
}

static size_t packed_chunks(const cc_trace *trace)
{
    const cc_buffer *chunks = &CC_ITEMS(&trace->threads, cc_trace_thread_info)->chunks;
    size_t count = 0;
    for (size_t i = 0; i < CC_COUNT(chunks, cc_chunk_events); i++)
        count += CC_ITEMS(chunks, cc_chunk_events)[i].packed;
    return count;
}

TEST(records_keep_their_places_among_packed_calls)
{
    for (int kind = 0; kind < 2; kind++) {
        keeps_time = kind;
        assert_int_equal(record(write_events), 0);
        cc_trace trace;
        cc_trace_load(&trace, recording_path());
        assert_string_equal(trace.problem, "");
        assert_false(trace.incomplete);
        assert_true(packed_chunks(&trace) >= 3);
        uint32_t number = 0;
        seed = 1;
        assert_true(cc_trace_each_event(&trace, check_event, &number));
        assert_int_equal(number, EVENTS);
        cc_trace_unload(&trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_and_their_times_come_back_as_they_were),
        cmocka_unit_test(a_changed_bit_is_noticed_and_a_forged_one_does_no_harm),
        cmocka_unit_test(records_keep_their_places_among_packed_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
