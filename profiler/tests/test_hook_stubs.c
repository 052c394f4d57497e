/* Calls each stub with a different canary in every register. */
#include <errno.h>
#include <string.h>
#include <unwind.h>

#include "asm/clobber.h"
#include "asm/hooks.h"
#include "base/buffer.h"
#include "each_register.h"
#include "unit.h"

typedef struct hook {
    void (*stub)(void);
    const char *target;
    const char *client_register;
    const char *must_survive;
    const cc_clobber *clobbers;
} hook;

static const hook hooks[] = {
    {cc_enter_stub, "enter", CLIENT_AT_ENTER, KEPT_AT_ENTER ALSO_KEPT_AT_ENTER, cc_enter_clobbers},
    {cc_leave_stub, "leave", CLIENT_AT_LEAVE, KEPT_AT_LEAVE ALSO_KEPT_AT_LEAVE, cc_leave_clobbers},
    {cc_tailcall_stub, "tailcall", CLIENT_AT_LEAVE, KEPT_AT_LEAVE ALSO_KEPT_AT_LEAVE,
     cc_tailcall_clobbers},
};

/* What the last target saw. */
static struct {
    const char *target;
    uintptr_t client;
    uintptr_t frame;
    uintptr_t wanted_caller;
    bool unwound_to_caller;
} seen;

static _Unwind_Reason_Code look_for_caller(struct _Unwind_Context *frame, void *unused)
{
    (void)unused;
    seen.unwound_to_caller |= _Unwind_GetIP(frame) == seen.wanted_caller;
    return _URC_NO_REASON;
}

/* Does all that a C function may. */
__attribute__((noinline)) static void be_hostile(const char *target, uintptr_t client)
{
    seen.target = target;
    seen.client = client;
    seen.frame = (uintptr_t)__builtin_frame_address(0);
    _Unwind_Backtrace(look_for_caller, NULL);
    errno = EDOM;
    cc_dirty_scratch_registers();
}

static void enter(uintptr_t client)
{
    be_hostile("enter", client);
}

static void leave(uintptr_t client)
{
    be_hostile("leave", client);
}

static void tailcall(uintptr_t client)
{
    be_hostile("tailcall", client);
}

static void note_if_changed(cc_buffer *changed, const char *among, const char *name, bool differs)
{
    if (differs && (!among || is_among(name, among)))
        cc_buffer_printf(changed, "%s%s", changed->size ? " " : "", name);
}

/* Asserts which of the registers in `among`, or of all, the call changes. */
__attribute__((noinline)) static void assert_changes(void (*code)(void), const char *among,
                                                     const char *expected)
{
    cc_hook_targets = (cc_hook_target_table){enter, leave, tailcall};
    memset(&seen, 0, sizeof seen);
    seen.wanted_caller = (uintptr_t)__builtin_return_address(0);
    registers before = canaries();
    registers after;
    call_with_registers(code, &before, &after);

    int saved_errno = errno;
    cc_buffer changed = {0};
    for (size_t i = 0; i < REGISTER_WORDS; i++)
        note_if_changed(&changed, among, name_of(i), *word_of(&before, i) != *word_of(&after, i));
    assert_string_equal(cc_buffer_text(&changed), expected);
    cc_buffer_free(&changed);
    errno = saved_errno;
}

TEST(the_hostile_target_changes_every_scratch_register)
{
    cc_buffer scratch = {0};
    for (size_t i = 0; i < REGISTER_WORDS; i++)
        note_if_changed(&scratch, NULL, name_of(i), !is_among(name_of(i), CALLEE_SAVED));
    assert_changes(cc_dirty_scratch_registers, NULL, cc_buffer_text(&scratch));
    cc_buffer_free(&scratch);
}

TEST(stubs_keep_every_register_that_must_survive)
{
    for (size_t i = 0; i < CC_LENGTH(hooks); i++) {
        assert_changes(hooks[i].stub, hooks[i].must_survive, "");
        assert_string_equal(seen.target, hooks[i].target);
    }
}

TEST(stubs_pass_the_client_id_on_an_aligned_stack)
{
    for (size_t i = 0; i < CC_LENGTH(hooks); i++) {
        assert_changes(hooks[i].stub, CALLEE_SAVED, "");
        registers given = canaries();
        assert_int_equal(seen.client, *word_of(&given, word_named(hooks[i].client_register)));
        assert_int_equal(seen.frame % 16, 0);
    }
}

TEST(stubs_keep_errno)
{
    for (size_t i = 0; i < CC_LENGTH(hooks); i++) {
        errno = ENOENT;
        assert_changes(hooks[i].stub, CALLEE_SAVED, "");
        assert_int_equal(errno, ENOENT);
    }
}

TEST(an_unwinder_gets_through_the_stubs)
{
    for (size_t i = 0; i < CC_LENGTH(hooks); i++) {
        assert_changes(hooks[i].stub, CALLEE_SAVED, "");
        assert_true(seen.unwound_to_caller);
    }
}

TEST(each_broken_hook_is_seen_to_change_its_one_register)
{
    const size_t flags = 1;
    for (size_t i = 0; i < CC_LENGTH(hooks); i++) {
        size_t count = 0;
        for (const cc_clobber *each = hooks[i].clobbers; each->register_name; each++) {
            if (strncmp(each->register_name, "ymm", 3) == 0)
                continue; /* wider than `registers` */
            count++;
            cc_buffer expected = {0};
            note_if_changed(&expected, hooks[i].must_survive, each->register_name, true);
            assert_changes(each->hook, hooks[i].must_survive, cc_buffer_text(&expected));
            cc_buffer_free(&expected);
        }
        assert_int_equal(count, REGISTER_WORDS + flags);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hostile_target_changes_every_scratch_register),
        cmocka_unit_test(stubs_keep_every_register_that_must_survive),
        cmocka_unit_test(stubs_pass_the_client_id_on_an_aligned_stack),
        cmocka_unit_test(stubs_keep_errno),
        cmocka_unit_test(an_unwinder_gets_through_the_stubs),
        cmocka_unit_test(each_broken_hook_is_seen_to_change_its_one_register),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
