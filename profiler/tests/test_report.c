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
    cc_buffer_printf(&expected, "\"Finding\": %u}\n\"dropped\": {\"errors\": %u, \"warnings\": %u,",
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_has_room_for_its_first_finding_beside_the_shared_room),
        cmocka_unit_test(a_flood_of_warnings_leaves_most_of_the_room_to_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
