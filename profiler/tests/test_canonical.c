/* The canonical view is the same for runs that differ only in scheduling and addresses. */
#include "api/api.h"
#include "log/scope.h"
#include "recording.h"
#include "script.h"
#include "trace/writer.h"
#include "unit.h"

static bool other_way; /* which of two equivalent runs a script plays */

static void assert_both_ways(void (*script)(void), const char *expected)
{
    for (int way = 0; way < 2; way++) {
        other_way = way;
        assert_int_equal(record(script), 0);
        assert_shows(cc_show_canonical, expected);
    }
}

static void compile(const char *name)
{
    EVENT(JITCompilationStarted, symbol(name), true);
    EVENT(JITInlining, symbol(name), symbol("System.Helper"), true);
    EVENT(ClassLoadStarted, symbol("System.Needed"));
    EVENT(ClassLoadFinished, symbol("System.Needed"), 0);
    EVENT(JITInlining, symbol(name), symbol("Small"), true);
    EVENT(JITCompilationFinished, symbol(name), 0, true);
}

static void work_as(const char *name, bool compiles)
{
    cc_trace_bind_thread(symbol(name));
    if (compiles)
        compile("Work");
    cc_trace_write_call(CC_WORD_ENTER, symbol("Work"));
    cc_trace_write_call(CC_WORD_ENTER, symbol("System.Helper"));
}

static void first_worker(void)
{
    work_as("alpha", !other_way);
    if (other_way)
        EVENT(ThreadDestroyed, symbol("alpha"));
}

static void second_worker(void)
{
    work_as("beta", other_way);
}

static void race_two_workers(void)
{
    compile(other_way ? "System.Other" : "System.Unrelated");
    run_on_new_thread(other_way ? second_worker : first_worker);
    run_on_new_thread(other_way ? first_worker : second_worker);
    if (!other_way)
        EVENT(ThreadDestroyed, symbol("alpha"));
    EVENT(Shutdown);
}

TEST(who_ran_first_and_who_compiled_do_not_show)
{
    assert_both_ways(race_two_workers,
                     "[thread main]\n"
                     "Shutdown\n"
                     "[thread alpha]\n"
                     "FunctionEnter3 function=Work\n"
                     "ThreadDestroyed thread=alpha\n"
                     "[thread beta]\n"
                     "FunctionEnter3 function=Work\n"
                     "[loaded and compiled]\n"
                     "JITCompilationStarted function=Work safe_to_block=true\n"
                     "JITInlining caller=Work callee=Small should_inline=true\n"
                     "JITCompilationFinished function=Work status=S_OK safe_to_block=true\n");
}

static void unload_class(const char *name)
{
    EVENT(ClassUnloadStarted, symbol(name));
    EVENT(ClassUnloadFinished, symbol(name), 0);
}

static void unload(void)
{
    EVENT(AssemblyUnloadStarted, symbol("Lib"));
    EVENT(ModuleUnloadStarted, symbol("Lib.dll"));
    unload_class(other_way ? "B" : "A");
    unload_class("System.List<A>");
    unload_class(other_way ? "A" : "B");
    EVENT(ModuleUnloadFinished, symbol("Lib.dll"), 0);
    EVENT(AssemblyUnloadFinished, symbol("Lib"), 0);
}

TEST(class_unloads_are_sorted_inside_their_module)
{
    assert_both_ways(unload, "[loaded and compiled]\n"
                             "AssemblyUnloadStarted assembly=Lib\n"
                             "ModuleUnloadStarted module=Lib.dll\n"
                             "ClassUnloadStarted class=A\n"
                             "ClassUnloadFinished class=A status=S_OK\n"
                             "ClassUnloadStarted class=B\n"
                             "ClassUnloadFinished class=B status=S_OK\n"
                             "ModuleUnloadFinished module=Lib.dll status=S_OK\n"
                             "AssemblyUnloadFinished assembly=Lib status=S_OK\n");
}

static void collect(void)
{
    uint64_t node = other_way ? 0x1000 : 0x9000;
    uint64_t leaf = 0x5000;
    uint64_t text = leaf + 24;
    cc_trace_bind_thread(symbol("main"));
    if (other_way) {
        EVENT(RuntimeSuspendStarted, COR_PRF_SUSPEND_OTHER);
        EVENT(RuntimeSuspendFinished);
        EVENT(RuntimeResumeStarted);
        EVENT(RuntimeResumeFinished);
    }
    EVENT(RuntimeSuspendStarted, COR_PRF_SUSPEND_FOR_GC);
    EVENT(RuntimeThreadSuspended, symbol("main"));
    if (other_way)
        EVENT(RuntimeThreadSuspended, symbol("bystander"));
    EVENT(MovedReferences, 1, 0x7000, 1, node, 1, 24);
    EVENT(SurvivingReferences, 1, leaf, 1, 48);
    EVENT(RootReferences, 3, text, node, 0);
    EVENT(ObjectReferences, text, symbol("System.String"), 0);
    EVENT(ObjectReferences, node, symbol("Node"), 2, leaf, text);
    EVENT(ObjectReferences, leaf, symbol("Leaf"), 0);
    EVENT(GarbageCollectionFinished);
}

TEST(a_collection_is_reduced_to_the_apps_objects)
{
    assert_both_ways(collect, "[thread main]\n"
                              "RuntimeSuspendStarted reason=FOR_GC\n"
                              "RuntimeThreadSuspended thread=main\n"
                              "MovedReferences object=Node\n"
                              "SurvivingReferences object=Leaf\n"
                              "RootReferences object=Node\n"
                              "ObjectReferences class=Leaf references=[]\n"
                              "ObjectReferences class=Node references=[Leaf, System.String]\n"
                              "GarbageCollectionFinished\n"
                              "[loaded and compiled]\n");
}

static void search(const char *function)
{
    EVENT(ExceptionSearchFunctionEnter, symbol(function));
    EVENT(ExceptionSearchFunctionLeave);
}

static void throw_in_the_framework(void)
{
    if (other_way) {
        EVENT(ExceptionThrown, 0x10, symbol("System.Internal"));
        search("System.Retry");
        EVENT(ExceptionCatcherEnter, symbol("System.Retry"), 0x10, symbol("System.Internal"));
        EVENT(ExceptionCatcherLeave);
    }
    EVENT(ExceptionThrown, 0x20, symbol("System.FormatException"));
    search("System.Parse");
    search("Main");
}

TEST(a_framework_exception_shows_only_if_it_reaches_the_app)
{
    assert_both_ways(throw_in_the_framework, "[thread main]\n"
                                             "ExceptionThrown object=System.FormatException\n"
                                             "ExceptionSearchFunctionEnter function=Main\n"
                                             "ExceptionSearchFunctionLeave\n"
                                             "[loaded and compiled]\n");
}

static void use_a_hostile_name(void)
{
    EVENT(JITFunctionPitched, symbol("a\nShutdown\x1b[2J\\\xff\xed\xa0\x80\xe2\x80\xa8\u00e9"));
}

TEST(a_name_cannot_forge_a_line_or_reach_the_terminal)
{
    assert_both_ways(use_a_hostile_name,
                     "[thread main]\n"
                     "JITFunctionPitched function="
                     "a\\u000aShutdown\\u001b[2J\\\\\\ufffd\\ud800\\u2028\u00e9\n"
                     "[loaded and compiled]\n");
}

TEST(the_framework_is_told_from_the_app_by_name_and_place)
{
    assert_false(cc_is_app_module("/app/System.Private.CoreLib.dll"));
    assert_false(cc_is_app_module("/app/System.Linq.dll"));
    assert_false(cc_is_app_module("/net/shared/Microsoft.AspNetCore.App/10.0.0/Microsoft.Net.dll"));
    assert_false(cc_is_app_module("C:\\net\\shared\\Microsoft.NETCore.App\\8.0.1\\System.Net.dll"));
    assert_true(cc_is_app_module("/app/Shop.dll"));
    assert_true(cc_is_app_module("/app/plugins/System.Extra.dll"));
    assert_true(cc_is_app_module("/net/sdk/Microsoft.CodeAnalysis.dll"));
    assert_true(cc_is_app_module("RefEmit_InMemoryManifestModule"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(who_ran_first_and_who_compiled_do_not_show),
        cmocka_unit_test(class_unloads_are_sorted_inside_their_module),
        cmocka_unit_test(a_collection_is_reduced_to_the_apps_objects),
        cmocka_unit_test(a_framework_exception_shows_only_if_it_reaches_the_app),
        cmocka_unit_test(a_name_cannot_forge_a_line_or_reach_the_terminal),
        cmocka_unit_test(the_framework_is_told_from_the_app_by_name_and_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
