/* The checked call, with a hook that changes one thing at a time. */
#include <errno.h>
#include <fenv.h>
#include <string.h>

#include "asm/checked_call.h"
#include "asm/clobber.h"
#include "asm/hooks.h"
#include "asm/junk.h"
#include "each_register.h"
#include "unit.h"

static const struct {
    void (*call)(void);
    const char *must_survive;
} hooks[] = {
    {cc_checked_enter, KEPT_AT_ENTER},
    {cc_checked_leave, KEPT_AT_LEAVE},
    {cc_checked_tailcall, KEPT_AT_TAILCALL},
};

static uint64_t counters[CC_LENGTH(hooks)][CC_COUNTER_SIZE / sizeof(uint64_t)];
static cc_buffer blamed; /* the registers that the last inspection found changed */
static bool inspected;
static cc_checked_frame last_frame;
static uintptr_t last_frame_address;

static void prepare_thread(void)
{
    cc_checked_thread.errno_address = &errno;
    cc_checked_thread.counters = counters;
}

static void inspect(const cc_checked_frame *frame)
{
    inspected = true;
    last_frame = *frame;
    last_frame_address = (uintptr_t)frame;
    for (size_t i = 0; i < CC_CHECKED_REGISTERS; i++) {
        const cc_checked_register *each = &cc_checked_registers[i];
        const uint64_t *before = frame->before.words + each->word;
        const uint64_t *after = frame->after.words + each->word;
        if (each->keeping[frame->kind] != CC_NOT_KEPT &&
            memcmp(before, after, each->words * sizeof *before) != 0)
            cc_buffer_printf(&blamed, "%s%s", each->name, each->is_upper_half ? "-upper" : "");
    }
}

static registers call_through(void (*checked_call)(void), void (*subjects_hook)(void))
{
    uintptr_t hook = (uintptr_t)subjects_hook;
    cc_checked_calls =
        (cc_checked_call_table){{hook, hook, hook}, prepare_thread, .inspect = inspect};
    inspected = false;
    cc_buffer_free(&blamed);
    registers before = canaries();
    registers after;
    call_with_registers(checked_call, &before, &after);
    return after;
}

static registers call_checked(size_t kind)
{
    return call_through(hooks[kind].call, swapping_hook);
}

static void assert_verdict(size_t kind, size_t word, uint64_t flipped)
{
    hook_leaves = canaries();
    uint64_t original = *word_of(&hook_leaves, word);
    *word_of(&hook_leaves, word) ^= flipped;
    registers after = call_checked(kind);

    bool must_survive = is_among(name_of(word), hooks[kind].must_survive);
    assert_string_equal(cc_buffer_text(&blamed), must_survive ? name_of(word) : "");
    assert_int_equal(inspected, must_survive);
    if (must_survive)
        assert_int_equal(*word_of(&after, word), original);
}

TEST(a_register_is_blamed_and_put_back_only_if_it_must_survive)
{
    for (size_t kind = 0; kind < CC_LENGTH(hooks); kind++) {
        for (size_t word = 0; word < REGISTER_WORDS; word++) {
            assert_verdict(kind, word, 1);
            assert_verdict(kind, word, UINT64_C(1) << 63);
        }
    }
    cc_buffer_free(&blamed);
}

static void do_nothing(uintptr_t client)
{
    (void)client;
}

/* Whether the checked call finds fault with this leave hook. It must blame no register. */
static bool is_inspected(void (*hook)(void))
{
    cc_hook_targets.leave = do_nothing;
    call_through(cc_checked_leave, hook);
    assert_string_equal(cc_buffer_text(&blamed), "");
    return inspected;
}

TEST(a_moved_stack_pointer_is_seen_and_put_back)
{
    assert_false(is_inspected(cc_leave_with_balanced_stack));
    assert_true(is_inspected(cc_leave_popping_an_argument));
    assert_true(last_frame.stack_pointer_after > last_frame_address);
}

TEST(a_write_to_the_callers_stack_is_seen)
{
    assert_false(is_inspected(cc_leave_spilling_below));
    assert_true(is_inspected(cc_leave_spilling_to_home_area));
    assert_int_not_equal(last_frame.canaries[0], CC_CANARY);
    assert_int_equal(last_frame.canaries[2], CC_CANARY);
}

static void round_down(void)
{
    (void)fesetround(FE_DOWNWARD);
}

static void divide_inexactly(void)
{
    static volatile double number = 1;
    number /= 3;
}

static void set_errno(void)
{
    errno = EDOM;
}

TEST(floating_point_control_is_put_back_and_status_may_change)
{
    (void)feclearexcept(FE_ALL_EXCEPT);
    cc_after_leave = divide_inexactly;
    assert_false(is_inspected(cc_leave_then_call));
    assert_true(fetestexcept(FE_INEXACT));
    cc_after_leave = round_down;
    assert_true(is_inspected(cc_leave_then_call));
    assert_int_equal(last_frame.float_control_before, cc_float_control());
    assert_int_not_equal(last_frame.float_control_after, cc_float_control());
}

TEST(errno_is_put_back)
{
    cc_after_leave = set_errno;
    errno = ENOENT;
    assert_true(is_inspected(cc_leave_then_call));
    assert_int_equal(errno, ENOENT);
}

TEST(junk_spares_all_that_a_hook_is_given)
{
    static void (*const with_junk[])(void) = {cc_junk_enter, cc_junk_leave, cc_junk_tailcall};
    registers given = canaries();
    hook_leaves = given;
    for (size_t kind = 0; kind < CC_LENGTH(hooks); kind++) {
        const char *own = kind == 0 ? " " CLIENT_AT_ENTER " " CALLERS_SP_AT_ENTER " "
                                    : " " CLIENT_AT_LEAVE " " CALLERS_SP_AT_LEAVE " ";
        call_through(with_junk[kind], swapping_hook);
        size_t junked = 0;
        for (size_t i = 0; i < REGISTER_WORDS; i++) {
            bool changed = *word_of(&hook_saw, i) != *word_of(&given, i);
            assert_false(changed && is_among(name_of(i), hooks[kind].must_survive));
            assert_false(changed && is_among(name_of(i), own));
            junked += changed;
        }
        assert_true(junked > VECTOR_WORDS / 2);
    }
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

static uint32_t kind_in_progress;

static void note_kind(void)
{
    kind_in_progress = cc_checked_thread.frame->kind;
}

/* The layer reads it whenever a hook takes a lock, or crashes. */
TEST(the_frame_has_its_kind_while_the_hook_runs)
{
    for (size_t kind = 0; kind < CC_LENGTH(hooks); kind++) {
        call_through(hooks[kind].call, note_kind);
        assert_int_equal(kind_in_progress, kind);
    }
    cc_buffer_free(&blamed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_register_is_blamed_and_put_back_only_if_it_must_survive),
        cmocka_unit_test(a_moved_stack_pointer_is_seen_and_put_back),
        cmocka_unit_test(a_write_to_the_callers_stack_is_seen),
        cmocka_unit_test(floating_point_control_is_put_back_and_status_may_change),
        cmocka_unit_test(errno_is_put_back),
        cmocka_unit_test(junk_spares_all_that_a_hook_is_given),
        cmocka_unit_test(the_hook_gets_the_real_registers_and_is_counted),
        cmocka_unit_test(the_frame_has_its_kind_while_the_hook_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
