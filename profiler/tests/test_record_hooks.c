/* The recording hooks, called with a canary in every register, across many chunks. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "asm/hooks.h"
#include "asm/record.h"
#include "each_register.h"
#include "recording.h"
#include "script.h"
#include "trace/merge.h"
#include "trace/writer.h"
#include "unit.h"

enum {
    CALLS = 300000,
    SYMBOLS = 1009, /* a prime, so that a lost or repeated chunk breaks the cycle */
    KILLS = 40,
};

static bool timed;
static unsigned calls_into_c;
static long delay; /* in microseconds */
/* Made once, since the hooks are called so often. The pairs are for enter, and for the other two.
 */
static registers given;
static size_t client_word[2];
static bool is_kept[2][REGISTER_WORDS];

static void write_call(cc_word_tag tag, uintptr_t client)
{
    calls_into_c++;
    cc_trace_write_call(tag, (uint32_t)client);
    cc_dirty_scratch_registers();
}

static void enter(uintptr_t client)
{
    write_call(CC_WORD_ENTER, client);
}

static void leave(uintptr_t client)
{
    write_call(CC_WORD_LEAVE, client);
}

static void tailcall(uintptr_t client)
{
    write_call(CC_WORD_TAILCALL, client);
}

static void prepare(void)
{
    given = canaries();
    client_word[0] = word_named(CLIENT_AT_ENTER);
    client_word[1] = word_named(CLIENT_AT_LEAVE);
    for (size_t i = 0; i < REGISTER_WORDS; i++) {
        is_kept[0][i] = is_among(name_of(i), KEPT_AT_ENTER ALSO_KEPT_AT_ENTER);
        is_kept[1][i] = is_among(name_of(i), KEPT_AT_LEAVE ALSO_KEPT_AT_LEAVE);
    }
    cc_hook_targets = (cc_hook_target_table){enter, leave, tailcall};
    if (timed)
        cc_trace_keep_time((cc_clock){true, 1000000000});
    for (int i = 0; i < SYMBOLS; i++)
        cc_trace_new_symbol();
}

/* The hooks take turns. Aborts if a register that must survive does not. */
static void call_hook(uint64_t number)
{
    static void (*const hooks[2][3])(void) = {
        {cc_record_enter, cc_record_leave, cc_record_tailcall},
        {cc_record_timed_enter, cc_record_timed_leave, cc_record_timed_tailcall},
    };
    bool leaves = number % 3 != 0;
    registers before = given, after;
    *word_of(&before, client_word[leaves]) = number % SYMBOLS + 1;
    call_with_registers(hooks[timed][number % 3], &before, &after);
    uint64_t lost = 0;
    for (size_t i = 0; i < REGISTER_WORDS; i++)
        lost |= (*word_of(&before, i) ^ *word_of(&after, i)) * is_kept[leaves][i];
    if (lost != 0)
        abort();
}

static void count_in_turn(void *context, const cc_event *event)
{
    uint64_t *count = context;
    if (event->sequence != 0)
        return;
    assert_int_equal(event->id, CC_EVENT_FunctionEnter3 + *count % 3);
    assert_int_equal(event->fields[0].value.symbol, *count % SYMBOLS + 1);
    assert_int_equal(event->time != 0, timed);
    ++*count;
}

static uint64_t calls_recorded(void)
{
    cc_trace trace;
    uint64_t count = 0;
    cc_trace_load(&trace, recording_path());
    assert_string_equal(trace.problem, "");
    assert_true(cc_trace_each_event(&trace, count_in_turn, &count));
    cc_trace_unload(&trace);
    return count;
}

static void call_mostly_without_c(void)
{
    prepare();
    for (uint64_t i = 0; i < CALLS; i++)
        call_hook(i);
    if (calls_into_c == 0 || calls_into_c > CALLS / 10000)
        abort();
}

static void write_an_event(void)
{
    EVENT(RuntimeResumeStarted);
}

static void call_after_other_threads_events(void)
{
    prepare();
    for (uint64_t i = 0; i < SYMBOLS; i++) {
        run_on_new_thread(write_an_event);
        call_hook(i);
    }
    if (calls_into_c != SYMBOLS)
        abort();
}

static void for_both_kinds(void (*script)(void), uint64_t calls)
{
    for (int kind = 0; kind < 2; kind++) {
        timed = kind;
        assert_int_equal(record(script), 0);
        assert_int_equal(calls_recorded(), calls);
    }
}

TEST(the_common_case_stays_in_assembly_and_keeps_the_registers)
{
    for_both_kinds(call_mostly_without_c, CALLS);
}

TEST(each_hook_keeps_the_registers_on_its_way_through_c)
{
    for_both_kinds(call_after_other_threads_events, SYMBOLS);
}

static void call_until_killed(void)
{
    prepare();
    uint64_t i = 0;
    for (; i < CALLS; i++)
        cc_trace_write_call(CC_WORD_ENTER + i % 3, (uint32_t)(i % SYMBOLS + 1));
    (void)signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = delay}, NULL);
    for (;; i++)
        cc_trace_write_call(CC_WORD_ENTER + i % 3, (uint32_t)(i % SYMBOLS + 1));
}

TEST(death_at_any_moment_neither_loses_nor_repeats_a_window)
{
    timed = false;
    for (unsigned i = 0; i < KILLS; i++) {
        delay = 500 + 37 * i;
        assert_int_equal(WTERMSIG(record(call_until_killed)), SIGALRM);
        assert_true(calls_recorded() >= CALLS);
    }
}

/* The two states between a window's copy and its next use, which a kill seldom meets. */
TEST(a_window_that_has_been_copied_is_not_read_again)
{
    timed = false;
    assert_int_equal(record(call_mostly_without_c), 0);
    cc_buffer bytes = read_file(recording_path());
    cc_chunk_header *window = (void *)(bytes.data + ((cc_trace_header *)bytes.data)->first_chunk);
    while (window->type != CC_CHUNK_WINDOW)
        window = (void *)((char *)window + window->size);
    uint64_t in_window = 0;
    while (((const uint32_t *)(window + 1))[in_window] != 0)
        in_window++;
    assert_true(in_window > 0);

    const uint32_t indexes[] = {window->index - 1, CC_NO_INDEX};
    for (size_t i = 0; i < CC_LENGTH(indexes); i++) {
        window->index = indexes[i];
        cc_trace trace;
        uint64_t count = 0;
        assert_true(cc_trace_load_bytes(&trace, bytes.data, bytes.size));
        assert_true(cc_trace_each_event(&trace, count_in_turn, &count));
        assert_int_equal(count, CALLS - in_window);
        cc_trace_unload(&trace);
    }
    cc_buffer_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_common_case_stays_in_assembly_and_keeps_the_registers),
        cmocka_unit_test(each_hook_keeps_the_registers_on_its_way_through_c),
        cmocka_unit_test(death_at_any_moment_neither_loses_nor_repeats_a_window),
        cmocka_unit_test(a_window_that_has_been_copied_is_not_read_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
