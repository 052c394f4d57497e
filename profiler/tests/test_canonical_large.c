/* The canonical view of traces that outgrow its memory, so that it works through files. Each script
 * writes its things in a scattered order, and the expected text is made in the right one. */
#include <string.h>

#include "recording.h"
#include "script.h"
#include "trace/writer.h"
#include "unit.h"

enum {
    OBJECTS = 140000,
    CLASSES = 10007, /* more than the lines that are counted in memory */
    METHODS = 30000,
    CALLS = 100000,
    THREADS = 4,
    SCATTER = 7919, /* a prime, so that its multiples visit every number */
};

static uint32_t named(const char *prefix, unsigned number)
{
    cc_buffer name = {0};
    cc_buffer_printf(&name, "%s%05u", prefix, number);
    uint32_t made = cc_trace_new_symbol();
    cc_trace_name(made, true, &name);
    cc_buffer_free(&name);
    return made;
}

static void assert_canonical(void (*script)(void), cc_buffer *expected)
{
    assert_int_equal(record(script), 0);
    cc_buffer shown = render(cc_show_canonical, recording_path());
    assert_int_equal(shown.size, expected->size);
    assert_int_equal(memcmp(shown.data, expected->data, shown.size), 0);
    cc_buffer_free(&shown);
    cc_buffer_free(expected);
}

static uint64_t address_of(uint64_t object)
{
    return 0x10000 + 32 * (object % OBJECTS);
}

static void collect_twice(void)
{
    static uint32_t classes[CLASSES];
    for (unsigned i = 0; i < CLASSES; i++)
        classes[i] = named("C", i);
    for (int round = 0; round < 2; round++) {
        EVENT(SurvivingReferences, 1, address_of(0), 1, address_of(CLASSES) - address_of(0));
        for (uint64_t i = 0; i < OBJECTS; i++) {
            uint64_t object = i * SCATTER % OBJECTS;
            uint64_t target = (object + 1) % CLASSES + CLASSES * (i % 13);
            EVENT(ObjectReferences, address_of(object), classes[object % CLASSES], 1,
                  address_of(target));
        }
        EVENT(GarbageCollectionFinished);
    }
}

TEST(a_large_heap)
{
    cc_buffer expected = {0};
    cc_buffer_puts(&expected, "[thread main]\n");
    for (int round = 0; round < 2; round++) {
        for (unsigned class = 0; class < CLASSES; class ++)
            cc_buffer_printf(&expected, "SurvivingReferences object=C%05u\n", class);
        for (unsigned class = 0; class < CLASSES; class ++) {
            for (unsigned object = class; object < OBJECTS; object += CLASSES)
                cc_buffer_printf(&expected, "ObjectReferences class=C%05u references=[C%05u]\n",
                                 class, (class + 1) % CLASSES);
        }
        cc_buffer_puts(&expected, "GarbageCollectionFinished\n");
    }
    cc_buffer_puts(&expected, "[loaded and compiled]\n");
    assert_canonical(collect_twice, &expected);
}

static void compile_many(void)
{
    for (unsigned i = 0; i < METHODS; i++) {
        uint32_t method = named("M", i * SCATTER % METHODS);
        EVENT(JITCompilationStarted, method, true);
        EVENT(JITCompilationFinished, method, 0, true);
    }
}

TEST(many_compilations)
{
    cc_buffer expected = {0};
    cc_buffer_puts(&expected, "[loaded and compiled]\n");
    for (unsigned i = 0; i < METHODS; i++)
        cc_buffer_printf(&expected,
                         "JITCompilationStarted function=M%05u safe_to_block=true\n"
                         "JITCompilationFinished function=M%05u status=S_OK safe_to_block=true\n",
                         i, i);
    assert_canonical(compile_many, &expected);
}

static void call_then_differ(void)
{
    static unsigned left = THREADS;
    uint32_t work = symbol("Work");
    for (unsigned i = 0; i < CALLS; i++)
        cc_trace_write_call(CC_WORD_ENTER, work);
    cc_trace_write_call(CC_WORD_ENTER, named("Last", --left));
}

static void run_threads(void)
{
    EVENT(Shutdown);
    for (unsigned i = 0; i < THREADS; i++)
        run_on_new_thread(call_then_differ);
}

TEST(threads_that_differ_only_at_the_end)
{
    cc_buffer expected = {0};
    cc_buffer_puts(&expected, "[thread main]\nShutdown\n");
    for (unsigned thread = 0; thread < THREADS; thread++) {
        cc_buffer_puts(&expected, "[thread unnamed]\n");
        for (unsigned i = 0; i < CALLS; i++)
            cc_buffer_puts(&expected, "FunctionEnter3 function=Work\n");
        cc_buffer_printf(&expected, "FunctionEnter3 function=Last%05u\n", thread);
    }
    cc_buffer_puts(&expected, "[loaded and compiled]\n");
    assert_canonical(run_threads, &expected);
}

static void report_a_long_array(void)
{
    cc_buffer fields = {0};
    cc_put_number(&fields, address_of(0));
    cc_put_number(&fields, symbol("Array"));
    cc_put_number(&fields, CALLS);
    for (unsigned i = 0; i < CALLS; i++)
        cc_put_number(&fields, address_of(1));
    EVENT(ObjectReferences, address_of(1), symbol("Item"), 0);
    cc_trace_write(CC_EVENT_ObjectReferences, &fields);
    cc_buffer_free(&fields);
}

TEST(a_long_line_in_an_unfinished_collection)
{
    cc_buffer expected = {0};
    cc_buffer_puts(&expected, "[unfinished collection]\nObjectReferences class=Array references=[");
    for (unsigned i = 1; i < CALLS; i++)
        cc_buffer_puts(&expected, "Item, ");
    cc_buffer_puts(&expected,
                   "Item]\nObjectReferences class=Item references=[]\n[loaded and compiled]\n");
    assert_canonical(report_a_long_array, &expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_heap),
        cmocka_unit_test(many_compilations),
        cmocka_unit_test(threads_that_differ_only_at_the_end),
        cmocka_unit_test(a_long_line_in_an_unfinished_collection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
