/* Each invariant, broken and kept. */
#include <string.h>

#include "api/api.h"
#include "recording.h"
#include "script.h"
#include "trace/render/invariants.h"
#include "trace/writer.h"
#include "unit.h"

static void assert_violations(void (*script)(void), const char *expected)
{
    assert_int_equal(record(script), 0);
    cc_trace trace;
    assert_true(cc_trace_load(&trace, recording_path()));
    cc_invariant_results results = {0};
    assert_true(cc_check_invariants(&trace, &results));
    assert_string_equal(cc_buffer_text(&results.violations), expected);
    cc_buffer_free(&results.violations);
    cc_trace_unload(&trace);
}

static void call(cc_word_tag tag, const char *name)
{
    cc_trace_write_call(tag, symbol(name));
}

static void nest_badly(void)
{
    call(CC_WORD_ENTER, "A");
    call(CC_WORD_ENTER, "B");
    call(CC_WORD_LEAVE, "A");
    call(CC_WORD_TAILCALL, "B");
    EVENT(JITCompilationStarted, symbol("A"), true);
    EVENT(JITCompilationFinished, symbol("B"), 0, true);
    EVENT(ExceptionSearchFilterLeave);
    EVENT(UnmanagedToManagedTransition, symbol("A"), COR_PRF_TRANSITION_RETURN);
    cc_trace_bind_thread(symbol("main"));
    EVENT(ThreadCreated, symbol("main"));
    EVENT(ThreadDestroyed, symbol("main"));
}

TEST(spans_must_nest)
{
    assert_violations(
        nest_badly,
        "nesting: something that began inside it has not ended: after 0 t1 FunctionLeave3 A\n"
        "nesting: it ends what did not begin: after 0 t1 FunctionTailcall3 B\n"
        "nesting: it ends what did not begin: 2 t1 JITCompilationFinished B\n"
        "nesting: it ends what did not begin: 3 t1 ExceptionSearchFilterLeave\n"
        "nesting: it ends what did not begin: 4 t1 UnmanagedToManagedTransition A\n"
        "nesting: something on the thread has not ended: 6 t1 ThreadDestroyed main\n");
}

static void unwind_a_frame(void)
{
    call(CC_WORD_ENTER, "Outer");
    call(CC_WORD_ENTER, "Catcher");
    call(CC_WORD_ENTER, "Thrower");
    EVENT(ExceptionThrown, 0x10, symbol("Failure"));
    EVENT(ExceptionUnwindFunctionEnter, symbol("Catcher"));
    EVENT(ExceptionCatcherEnter, symbol("Catcher"), 0x10, symbol("Failure"));
    EVENT(ExceptionCatcherLeave);
    call(CC_WORD_LEAVE, "Catcher");
    call(CC_WORD_ENTER, "Later");
    call(CC_WORD_LEAVE, "Outer");
}

TEST(an_exception_excuses_only_what_began_before_it)
{
    assert_violations(
        unwind_a_frame,
        "nesting: something that began inside it has not ended: after 4 t1 FunctionLeave3 Outer\n");
}

static void finish_a_load(void)
{
    EVENT(AssemblyLoadFinished, symbol("Library"), 0);
}

static void pair_badly(void)
{
    EVENT(AssemblyLoadStarted, symbol("Library"));
    run_on_new_thread(finish_a_load);
    finish_a_load();
    EVENT(JITCachedFunctionSearchStarted, symbol("A"), true);
    EVENT(JITCachedFunctionSearchFinished, symbol("B"), 0);
    EVENT(ThreadDestroyed, symbol("worker"));
    EVENT(RuntimeThreadResumed, symbol("worker"));
}

TEST(closing_events_need_their_openers_on_any_thread)
{
#define MISSING "the event that it follows did not come"
    assert_violations(pair_badly,
                      "load-pairing: " MISSING ": 3 t1 AssemblyLoadFinished Library\n"
                      "search-pairing: " MISSING ": 5 t1 JITCachedFunctionSearchFinished B\n"
                      "thread-life: " MISSING ": 6 t1 ThreadDestroyed worker\n"
                      "thread-suspension: " MISSING ": 7 t1 RuntimeThreadResumed worker\n");
}

static void suspend_badly(void)
{
    EVENT(RuntimeResumeStarted);
    EVENT(RuntimeResumeFinished);
    for (int i = 0; i < 2; i++) {
        EVENT(RuntimeSuspendStarted, COR_PRF_SUSPEND_FOR_GC);
        EVENT(RuntimeSuspendFinished);
    }
}

TEST(suspensions_and_resumptions_alternate)
{
    assert_violations(suspend_badly,
                      "suspension-order: not suspended: 1 t1 RuntimeResumeStarted\n"
                      "suspension-order: already suspended: 6 t1 RuntimeSuspendFinished\n");
}

static void collect_badly(void)
{
    EVENT(GarbageCollectionStarted, 0, COR_PRF_GC_INDUCED);
    EVENT(SurvivingReferences2, 1, 0x100, 1, 24);
    EVENT(SurvivingReferences, 1, 0x100, 1, 24);
    EVENT(SurvivingReferences2, 1, 0x200, 1, 24);
    EVENT(SurvivingReferences, 1, 0x300, 1, 24);
    EVENT(RootReferences2, 0, 0, 0, 0);
    EVENT(GarbageCollectionFinished);
    EVENT(RootReferences, 0);
}

TEST(batches_come_twice_and_inside_a_collection)
{
    assert_violations(
        collect_badly,
        "batch-twins: the batch before was not repeated: 5 t1 SurvivingReferences\n"
        "batch-twins: the batch before was not repeated: 7 t1 GarbageCollectionFinished\n"
        "collection-bounds: outside a collection: 8 t1 RootReferences\n");
}

static void join_in_the_middle(void)
{
    EVENT(InitializeForAttach, 0x80, 0);
    EVENT(JITCompilationFinished, symbol("Early"), 0, true);
    EVENT(GarbageCollectionFinished);
    EVENT(RuntimeResumeStarted);
    EVENT(RuntimeResumeFinished);
    EVENT(ThreadDestroyed, symbol("old"));

    EVENT(GarbageCollectionFinished);
    EVENT(RuntimeResumeStarted);
    EVENT(ThreadDestroyed, symbol("old"));
    EVENT(JITCompilationFinished, symbol("Early"), 0, true);
}

TEST(after_an_attach_each_thing_may_end_once_without_its_start)
{
    assert_violations(
        join_in_the_middle,
        "collection-bounds: outside a collection: 7 t1 GarbageCollectionFinished\n"
        "suspension-order: not suspended: 8 t1 RuntimeResumeStarted\n"
        "thread-life: the event that it follows did not come: 9 t1 ThreadDestroyed old\n"
        "nesting: it ends what did not begin: 10 t1 JITCompilationFinished Early\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_must_nest),
        cmocka_unit_test(an_exception_excuses_only_what_began_before_it),
        cmocka_unit_test(closing_events_need_their_openers_on_any_thread),
        cmocka_unit_test(suspensions_and_resumptions_alternate),
        cmocka_unit_test(batches_come_twice_and_inside_a_collection),
        cmocka_unit_test(after_an_attach_each_thing_may_end_once_without_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
