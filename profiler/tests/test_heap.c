/* The heap view on maps that a real runtime does not give on demand. */
#include <string.h>

#include "log/events.h"
#include "recording.h"
#include "script.h"
#include "trace/heap_runs.h"
#include "trace/render/heap.h"
#include "unit.h"

static uint32_t generations[5];
static cc_heap_run objects;
static size_t bytes_lost;

/* Five ranges, 0x10000 apart, each with 0x100 bytes in use. */
static void write_map(void)
{
    const Address starts[] = {0x10000, 0x20000, 0x30000, 0x40000, 0x50000};
    const uintptr_t used[] = {0x100, 0x100, 0x100, 0x100, 0x100};
    uint8_t packed[CC_LONGEST_RUN_BYTES];
    objects.type = symbol("Node");
    size_t size = (size_t)(cc_run_put(packed, &objects, 0) - packed);
    EVENT(GarbageCollectionStarted, 3, true, true, true, COR_PRF_GC_INDUCED);
    cc_log_HeapObjects(0, (uint32_t)(size - bytes_lost), packed);
    cc_log_HeapRanges(5, generations, starts, used, used);
    cc_log_HeapMapped(S_OK, E_NOINTERFACE);
}

static int reset(void **state)
{
    (void)state;
    memcpy(generations, (uint32_t[]){4, 3, 2, 1, 0}, sizeof generations);
    objects = (cc_heap_run){.start = 0x30020, .size = 22, .count = 2};
    bytes_lost = 0;
    return 0;
}

/* The view, or else its problem. */
static bool show(const cc_trace *trace, FILE *out)
{
    const char *problem = cc_show_heap(trace, out, (char *[]){"json", NULL});
    return !problem || fputs(problem, out) >= 0;
}

static void assert_holds(const char *expected)
{
    assert_int_equal(record(write_map), 0);
    cc_buffer shown = render(show, recording_path());
    if (!strstr(shown.data, expected))
        fail_msg("%s\ndoes not hold\n%s", shown.data, expected);
    cc_buffer_free(&shown);
}

TEST(ranges_in_an_unknown_order_get_no_owner)
{
    assert_holds("\"heaps\": 1");
    generations[3] = 0;
    generations[4] = 1;
    assert_holds("\"heaps\": null");
    assert_holds("{\"heap\": null, \"segment\": 0, \"generation\": \"pinned\"");
    assert_holds("which heap owns a range, and here neither does their order");
}

TEST(what_the_runtime_did_not_tell_is_said)
{
    assert_holds("did not describe the frozen heap (0x80004002)");
    assert_holds("\"committed\": null");
    objects.start = 0x90000;
    assert_holds("Objects in no range, counted only by type: 2.");
    objects = (cc_heap_run){.start = 0x30000, .count = 1};
    assert_holds("Objects of unknown size, counted as 0 bytes: 1.");
}

TEST(gaps_are_what_no_object_or_padding_covers)
{
    assert_holds("\"object_bytes\": 48, \"free\": 208, \"gaps\": 2, \"largest_gap\": 176");
}

TEST(a_walk_that_cannot_be_decoded_is_refused)
{
    bytes_lost = 1;
    assert_holds("corrupt trace: a heap walk cannot be decoded");
    bytes_lost = 0;
    objects.count = UINT64_MAX / 2;
    assert_holds("corrupt trace: a heap walk cannot be decoded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(ranges_in_an_unknown_order_get_no_owner, reset),
        cmocka_unit_test_setup(what_the_runtime_did_not_tell_is_said, reset),
        cmocka_unit_test_setup(gaps_are_what_no_object_or_padding_covers, reset),
        cmocka_unit_test_setup(a_walk_that_cannot_be_decoded_is_refused, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
