#include <stdlib.h>
#include <string.h>

#include "layer/core/dispatch.h"
#include "layer/core/settings.h"
#include "layer/state/id_table.h"
#include "os/memory.h"
#include "unit.h"

#define ID(number) (UINT64_C(0x7f0000000000) + UINT64_C(16) * (number))

static void put(uintptr_t id, ModuleID owner)
{
    cc_id_put(
        (cc_id_entry){id, CC_MEANS_CLASS, CC_STATE_LIVE, .owner = owner, .name = strdup("A")});
}

/* -1 if it is unknown. */
static int state_of(uintptr_t id)
{
    cc_id_entry entry;
    return cc_id_find(id, &entry, NULL) ? (int)entry.state : -1;
}

TEST(an_id_dies_with_its_module_and_lives_when_issued_again)
{
    put(ID(1), 0x100);
    put(ID(2), 0x200);
    cc_id_retire_owned_by(0x100, (cc_moment){.thread = 7});
    assert_int_equal(state_of(ID(2)), CC_STATE_LIVE);

    cc_id_entry entry;
    cc_buffer name = {0};
    assert_true(cc_id_find_by_low_half((uint32_t)ID(1), CC_MEANS_CLASS, &entry, &name));
    assert_int_equal(entry.state, CC_STATE_DEAD);
    assert_int_equal(entry.died.thread, 7);
    assert_string_equal(name.data, "A");
    assert_false(cc_id_find_by_low_half((uint32_t)ID(1), CC_MEANS_THREAD, &entry, NULL));
    cc_buffer_free(&name);

    put(ID(1), 0);
    assert_int_equal(state_of(ID(1)), CC_STATE_LIVE);
}

TEST(a_dynamic_method_is_not_declared_dead_if_its_successor_would_go_unseen)
{
    cc_id_put((cc_id_entry){ID(3), CC_MEANS_FUNCTION, .state = CC_STATE_LIVE});
    cc_id_put((cc_id_entry){ID(4), CC_MEANS_CLASS, .state = CC_STATE_LIVE});
    cc_layer_settings.subject = "";
    assert_true(cc_dispatch_start());
    cc_dispatch(CC_STAGE_AFTER_SUBJECT,
                &(cc_call){.activity = CC_ON_DynamicMethodUnloaded, .arguments = {ID(3)}});
    cc_dispatch(CC_STAGE_AFTER_SUBJECT,
                &(cc_call){.activity = CC_ON_ClassUnloadFinished, .arguments = {ID(4)}});
    assert_int_equal(state_of(ID(3)), CC_STATE_LIVE);
    assert_int_equal(state_of(ID(4)), CC_STATE_DEAD);
}

TEST(the_quarantine_is_bounded_and_never_loses_a_live_id)
{
    const uint64_t first = 100;
    const uint64_t end = 200000;
    for (uint64_t i = first; i < end; i++) {
        put(ID(i), 0);
        if (i % 10 != 0)
            cc_id_retire(ID(i), (cc_moment){0});
    }
    size_t remembered = 0;
    for (uint64_t i = first; i < end; i++) {
        if (i % 10 == 0)
            assert_int_equal(state_of(ID(i)), CC_STATE_LIVE);
        else
            remembered += state_of(ID(i)) == CC_STATE_DEAD;
    }
    assert_int_equal(remembered, 1 << 14);
    assert_int_equal(state_of(ID(end - 1)), CC_STATE_DEAD);
    /* This one was in the quarantine when it was issued again. */
    assert_int_equal(state_of(ID(1)), CC_STATE_LIVE);
}

TEST(addresses_are_tested_without_a_fault_or_a_change)
{
    static const char constant[] = "constant";
    uint32_t variable = 42;
    assert_true(cc_is_readable((uintptr_t)constant));
    assert_false(cc_is_writable((uintptr_t)constant));
    assert_true(cc_is_writable((uintptr_t)&variable + 1));
    assert_int_equal(variable, 42);
    const uintptr_t wild[] = {0, 0x06000001, UINT64_C(0x4f964b2a8d3c5e71), UINTPTR_MAX};
    for (size_t i = 0; i < CC_LENGTH(wild); i++) {
        assert_false(cc_is_readable(wild[i]));
        assert_false(cc_is_writable(wild[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_dies_with_its_module_and_lives_when_issued_again),
        cmocka_unit_test(a_dynamic_method_is_not_declared_dead_if_its_successor_would_go_unseen),
        cmocka_unit_test(the_quarantine_is_bounded_and_never_loses_a_live_id),
        cmocka_unit_test(addresses_are_tested_without_a_fault_or_a_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
