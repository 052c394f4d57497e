/* The summary, which is how the layer's counters and findings reach the harness. */
#include "log/events.h"
#include "recording.h"
#include "trace/writer.h"
#include "unit.h"

static void assert_summary_holds(const char *path, const char *lines)
{
    cc_buffer summary = render(cc_show_summary, path);
    assert_holds_each_line(summary.data, lines);
    cc_buffer_free(&summary);
}

/* The layer of corcheck 0.1 wrote this in a survey. Never make the file again. */
TEST(a_stored_trace_with_labelled_counters_gives_typed_records)
{
    cc_buffer expected = read_file(TEST_DATA "/format-2-labels.txt");
    assert_summary_holds(TEST_DATA "/format-2-labels.trace", expected.data);
    cc_buffer_free(&expected);
}

static void count_under_labels(void)
{
    static const char *const labels[] = {
        "injected two threads entered X together",
        "dropped errors",
        "dropped warnings",
        "labels dropped",
        "sites in no library",
        "site A::B - 0x1f /a b.so",
        "callback FunctionHook",
        "mask MONITOR_GC, the heap walk",
        "unheard of",
    };
    cc_counter_block *block = cc_trace_counters(1, CC_LENGTH(labels));
    block->thread = CC_MAIN_THREAD;
    for (unsigned i = 0; i < CC_LENGTH(labels); i++) {
        cc_buffer label = {0};
        cc_buffer_puts(&label, labels[i]);
        cc_trace_name(cc_trace_new_symbol(), false, &label);
        cc_buffer_free(&label);
        block->counters[i] = (cc_counter){.calls = i + 1, .active = i == 6};
    }
}

TEST(labels_that_the_stored_trace_lacks_are_read_too)
{
    assert_int_equal(record(count_under_labels), 0);
    assert_summary_holds(
        recording_path(),
        "\"injected\": [{\"what\": \"two threads entered X together\", \"calls\": 1}]\n"
        "\"dropped\": {\"errors\": 2, \"warnings\": 3, \"counters\": 4}\n"
        "\"calls_in_no_library\": 5\n"
        "\"result\": null, \"library\": \"/a b.so\", \"offset\": 31, \"calls\": 6}]\n"
        "{\"thread\": \"t1:main\", \"kind\": \"hook\", \"name\": \"FunctionHook\"\n"
        "{\"kind\": \"callback\", \"name\": \"FunctionHook\", \"calls\": 7,\n"
        "{\"kind\": \"mask\", \"name\": \"MONITOR_GC, the heap walk\", \"calls\": 8,");
}

/* A label could not have carried these spaces and newlines. */
static void count_a_site(void)
{
    uint32_t symbol = cc_trace_new_symbols(1);
    cc_trace_explain_counter((cc_counter_meaning){symbol, CC_COUNTS_SITE, cc_text_of("A::B"),
                                                  cc_text_of("E FAIL"),
                                                  cc_text_of("/a\nrule id.dead"), UINT64_MAX});
    cc_trace_counters(symbol, 1)->counters[0].calls = 3;
}

TEST(a_counters_meaning_reaches_the_summary_unchanged)
{
    assert_int_equal(record(count_a_site), 0);
    assert_summary_holds(
        recording_path(),
        "\"sites\": [{\"api\": \"A::B\", \"result\": \"E FAIL\", \"library\": "
        "\"/a\\u000arule id.dead\", \"offset\": 18446744073709551615, \"calls\": 3}]\n"
        "\"checks\": {}");
}

static void stop_inside_callbacks(void)
{
    static const char *const names[] = {"FunctionEnter3WithInfo", "FunctionLeave2",
                                        "FunctionTailcall", "FunctionUnloadStarted"};
    uint32_t first = cc_trace_new_symbols(CC_LENGTH(names));
    cc_counter_block *block = cc_trace_counters(first, CC_LENGTH(names));
    for (unsigned i = 0; i < CC_LENGTH(names); i++) {
        cc_trace_explain_counter(
            (cc_counter_meaning){first + i, CC_COUNTS_CALLBACK, .name = cc_text_of(names[i])});
        block->counters[i] = (cc_counter){.calls = 1, .active = 1};
    }
}

TEST(a_hook_that_the_runtimes_stub_calls_is_in_progress_as_a_hook)
{
    assert_int_equal(record(stop_inside_callbacks), 0);
    assert_summary_holds(recording_path(),
                         "\"kind\": \"hook\", \"name\": \"FunctionEnter3WithInfo\"\n"
                         "\"kind\": \"hook\", \"name\": \"FunctionLeave2\"\n"
                         "\"kind\": \"hook\", \"name\": \"FunctionTailcall\"\n"
                         "\"kind\": \"callback\", \"name\": \"FunctionUnloadStarted\"}");
}

static void explain_with_an_unknown_kind(void)
{
    cc_trace_explain_counter(
        (cc_counter_meaning){cc_trace_new_symbol(), .counts = CC_COUNTED_LIMIT});
}

TEST(a_counter_of_an_unknown_kind_is_refused)
{
    assert_int_equal(record(explain_with_an_unknown_kind), 0);
    cc_trace trace;
    assert_false(cc_trace_load(&trace, recording_path()));
    assert_holds_each_line(trace.problem, "a counter that this version of corcheck does not know");
    cc_trace_unload(&trace);
}

static void reach_stages(void)
{
    cc_log_RewriteReached("compiled", "A.dll", 7, 0);
    cc_log_RewriteReached("compiled", "A.dll", 8, 0);
    cc_log_RewriteReached("compiled", "A.dll", 7, 0);
}

TEST(a_stage_that_a_rewrite_reaches_twice_is_listed_once)
{
    assert_int_equal(record(reach_stages), 0);
    assert_summary_holds(
        recording_path(),
        "\"rewrites\": [{\"stage\": \"compiled\", \"module\": \"A.dll\", \"token\": 7}, "
        "{\"stage\": \"compiled\", \"module\": \"A.dll\", \"token\": 8}]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stored_trace_with_labelled_counters_gives_typed_records),
        cmocka_unit_test(labels_that_the_stored_trace_lacks_are_read_too),
        cmocka_unit_test(a_counters_meaning_reaches_the_summary_unchanged),
        cmocka_unit_test(a_hook_that_the_runtimes_stub_calls_is_in_progress_as_a_hook),
        cmocka_unit_test(a_counter_of_an_unknown_kind_is_refused),
        cmocka_unit_test(a_stage_that_a_rewrite_reaches_twice_is_listed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
