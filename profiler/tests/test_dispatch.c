/* The order in which the layer calls its parts' observers. */
#include "layer/core/dispatch.h"
#include "layer/core/part.h"
#include "unit.h"

static char seen[16];

#define OBSERVER(letter)                                                                           \
    static void see_##letter(cc_call *call)                                                        \
    {                                                                                              \
        seen[strlen(seen)] = *#letter;                                                             \
        call->withheld = call->arguments[0] == (uintptr_t) * #letter;                              \
    }
OBSERVER(a)
OBSERVER(b)
OBSERVER(c)
OBSERVER(d)
OBSERVER(e)

static const cc_observer of_first_file[] = {
    {CC_CHECK_IDS, see_c, CC_ONLY(CC_API_Info_GetModuleInfo, CC_API_IUnknown_AddRef)},
    {CC_CHECK_IDS, see_b, CC_WHERE(cc_is_info_method)},
    {0},
};
static const cc_observer of_second_file[] = {
    {CC_CHECK_IDS, see_a, CC_EVERY_CALL},
    {CC_CHECK_POINTERS, see_d, CC_EVERY_CALL},
    {CC_CHECK_RESULT, see_e, CC_EVERY_CALL},
    {0},
};

static int register_in_the_wrong_order(void **unused)
{
    (void)unused;
    static cc_part first = {.observers = of_first_file, .file = "a.c"};
    static cc_part second = {.observers = of_second_file, .file = "b.c"};
    static cc_part third = {.file = "c.c"};
    cc_add_part(&second);
    cc_add_part(&third);
    cc_add_part(&first);
    return !cc_dispatch_start();
}

/* The observer with the letter `withholder` withholds the request. */
static const char *observers_of(cc_activity activity, char withholder)
{
    memset(seen, 0, sizeof seen);
    cc_dispatch_until_withheld(CC_STAGE_VALIDATE,
                               &(cc_call){activity, .arguments = {(uintptr_t)withholder}});
    return seen;
}

TEST(observers_run_by_phase_then_by_file_then_as_listed)
{
    assert_string_equal(observers_of(CC_API_Info_GetModuleInfo, 0), "dcba");
}

TEST(an_observer_sees_only_the_calls_that_it_wants)
{
    assert_string_equal(observers_of(CC_API_IUnknown_AddRef, 0), "dca");
    assert_string_equal(observers_of(CC_API_Info_GetThreadInfo, 0), "dba");
    assert_string_equal(observers_of(CC_ON_Shutdown, 0), "");
}

TEST(a_withheld_request_goes_no_further)
{
    assert_string_equal(observers_of(CC_API_Info_GetModuleInfo, 'c'), "dc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(observers_run_by_phase_then_by_file_then_as_listed),
        cmocka_unit_test(an_observer_sees_only_the_calls_that_it_wants),
        cmocka_unit_test(a_withheld_request_goes_no_further),
    };
    return cmocka_run_group_tests(tests, register_in_the_wrong_order, NULL);
}
