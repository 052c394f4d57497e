/* The checked call, with a hook that changes one register at a time. */
#include <errno.h>
#include <string.h>

#include "asm/checked_call.h"
#include "registers.h"
#include "unit.h"

static const struct {
    void (*call)(void);
    const char *must_survive;
} hooks[] = {
    {cc_checked_enter, CALLEE_SAVED ARGUMENTS},
    {cc_checked_leave, CALLEE_SAVED RESULTS},
    {cc_checked_tailcall, CALLEE_SAVED RESULTS},
};

static uint64_t counters[CC_LENGTH(hooks)][CC_COUNTER_SIZE / sizeof(uint64_t)];
static cc_buffer blamed; /* the registers that the last inspection found changed */
static bool inspected;

static void prepare_thread(void)
{
    cc_checked_thread.errno_address = &errno;
    cc_checked_thread.counters = counters;
}

static void inspect(const cc_checked_frame *frame)
{
    inspected = true;
    for (size_t i = 0; i < CC_CHECKED_REGISTERS; i++) {
        const cc_checked_register *each = &cc_checked_registers[i];
        if (each->keeping[frame->kind] != CC_NOT_KEPT &&
            frame->before.words[each->word] != frame->after.words[each->word])
            cc_buffer_puts(&blamed, each->name);
    }
}

static registers call_checked(size_t kind)
{
    uintptr_t hook = (uintptr_t)swapping_hook;
    cc_checked_calls =
        (cc_checked_call_table){{hook, hook, hook}, prepare_thread, .inspect = inspect};
    inspected = false;
    cc_buffer_free(&blamed);
    registers before = canaries();
    registers after;
    call_with_registers(hooks[kind].call, &before, &after);
    return after;
}

/* `changed` points into hook_leaves. */
static void assert_verdict(size_t kind, const char *name, uint64_t *changed, bool carries_a_value)
{
    hook_leaves = canaries();
    uint64_t original = *changed;
    *changed ^= UINT64_C(1) << 63;
    registers after = call_checked(kind);

    cc_buffer word = {0};
    cc_buffer_printf(&word, " %s ", name);
    bool must_survive = carries_a_value && strstr(hooks[kind].must_survive, word.data);
    cc_buffer_free(&word);
    assert_string_equal(cc_buffer_text(&blamed), must_survive ? name : "");
    assert_int_equal(inspected, must_survive);
    if (must_survive)
        assert_int_equal(((uint64_t *)&after)[changed - (uint64_t *)&hook_leaves], original);
}

TEST(a_register_is_blamed_and_put_back_only_if_it_must_survive)
{
    for (size_t kind = 0; kind < CC_LENGTH(hooks); kind++) {
        for (size_t i = 0; i < CC_LENGTH(integer_names); i++)
            assert_verdict(kind, integer_names[i], &hook_leaves.integers[i], true);
        for (size_t i = 0; i < CC_LENGTH(hook_leaves.vectors); i++) {
            cc_buffer name = {0};
            cc_buffer_printf(&name, "xmm%zu", i);
            assert_verdict(kind, name.data, &hook_leaves.vectors[i][0], true);
            assert_verdict(kind, name.data, &hook_leaves.vectors[i][1], false);
            cc_buffer_free(&name);
        }
    }
    cc_buffer_free(&blamed);
}

TEST(the_hook_gets_the_real_registers_and_is_counted)
{
    registers expected = canaries();
    hook_leaves = expected;
    memset(counters, 0, sizeof counters);
    for (size_t kind = 0; kind < CC_LENGTH(hooks); kind++) {
        cc_checked_thread.counters = NULL;
        for (int call = 0; call < 2; call++) {
            call_checked(kind);
            assert_memory_equal(&hook_saw, &expected, sizeof expected);
        }
        assert_int_equal(counters[kind][0], 2);
        assert_int_equal(counters[kind][CC_COUNTER_ACTIVE / sizeof(uint64_t)], 0);
        assert_null(cc_checked_thread.frame);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_register_is_blamed_and_put_back_only_if_it_must_survive),
        cmocka_unit_test(the_hook_gets_the_real_registers_and_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
