/* The room for findings, which must not shrink as rules are added. */
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "recording.h"
#include "unit.h"

enum {
    FLOOD = 1000,
    FURTHER_FINDINGS = 256,
    FURTHER_WARNINGS = 64,
};

static void report_at_sites(cc_rule rule, unsigned sites)
{
    for (unsigned site = 1; site <= sites; site++)
        cc_report((cc_finding){rule, .site = site}, "a message");
}

static void flood_then_break_every_rule(cc_rule flooded)
{
    cc_threads_start();
    report_at_sites(flooded, FLOOD);
    for (cc_rule rule = 0; rule < CC_RULE_COUNT; rule++)
        report_at_sites(rule, 1);
}

static void flood_with_errors(void)
{
    flood_then_break_every_rule(CC_RULE_id_dead);
}

static void flood_with_warnings(void)
{
    flood_then_break_every_rule(CC_RULE_call_null_id);
    report_at_sites(CC_RULE_id_dead, FLOOD);
}

static void assert_kept_and_dropped(unsigned kept, unsigned errors, unsigned warnings)
{
    cc_buffer expected = {0};
    cc_buffer_printf(&expected, "\"Finding\": %u,\n\"dropped\": {\"errors\": %u, \"warnings\": %u,",
                     kept, errors, warnings);
    cc_buffer summary = render(cc_show_summary, recording_path());
    assert_holds_each_line(summary.data, expected.data);
    cc_buffer_free(&summary);
    cc_buffer_free(&expected);
}

TEST(each_rule_has_room_for_its_first_finding_beside_the_shared_room)
{
    assert_int_equal(record(flood_with_errors), 0);
    assert_kept_and_dropped(CC_RULE_COUNT + FURTHER_FINDINGS, FLOOD - 1 - FURTHER_FINDINGS, 0);
}

TEST(a_flood_of_warnings_leaves_most_of_the_room_to_errors)
{
    assert_int_equal(record(flood_with_warnings), 0);
    assert_kept_and_dropped(CC_RULE_COUNT + FURTHER_FINDINGS,
                            FLOOD - 1 - (FURTHER_FINDINGS - FURTHER_WARNINGS),
                            FLOOD - 1 - FURTHER_WARNINGS);
}

static unsigned overcome;

static void refuse_twice(void)
{
    cc_threads_start();
    cc_report_for_now((cc_finding){CC_RULE_id_dead, .site = 1}, "a message");
    cc_overcome(cc_report_for_now((cc_finding){CC_RULE_id_dead, .site = 1}, "a message"), overcome);
}

static void report_both_severities_at_one_site(void)
{
    cc_threads_start();
    cc_report((cc_finding){CC_RULE_id_dead, .site = 1, .harmless = true}, "a query");
    cc_report((cc_finding){CC_RULE_id_dead, .site = 1, .harmless = true}, "a query");
    cc_report((cc_finding){CC_RULE_id_dead, .site = 1}, "a change");
}

static void assert_summary_after(void (*deed)(void), const char *lines)
{
    assert_int_equal(record(deed), 0);
    cc_buffer summary = render(cc_show_summary, recording_path());
    assert_holds_each_line(summary.data, lines);
    cc_buffer_free(&summary);
}

TEST(a_harmless_finding_does_not_hide_an_error_at_its_site)
{
    assert_summary_after(report_both_severities_at_one_site,
                         "\"count\": 2, \"harmless\": true\n\"count\": 1, \"harmless\": false");
}

TEST(an_error_is_harmless_once_every_repeat_is_overcome)
{
    overcome = 1;
    assert_summary_after(refuse_twice, "\"count\": 2, \"harmless\": false");
    overcome = 2;
    assert_summary_after(refuse_twice, "\"count\": 2, \"harmless\": true");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_has_room_for_its_first_finding_beside_the_shared_room),
        cmocka_unit_test(a_flood_of_warnings_leaves_most_of_the_room_to_errors),
        cmocka_unit_test(a_harmless_finding_does_not_hide_an_error_at_its_site),
        cmocka_unit_test(an_error_is_harmless_once_every_repeat_is_overcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
