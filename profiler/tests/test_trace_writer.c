/* What is written can be read back, whatever becomes of the process. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "log/events.h"
#include "recording.h"
#include "script.h"
#include "trace/merge.h"
#include "trace/writer.h"
#include "unit.h"

enum {
    WRITERS = 4,
    EVENTS_EACH = 30000
};

/* Counts events whose first field counts up from 0 on each thread. */
typedef struct counts {
    uint64_t records[WRITERS + 2];
    uint64_t calls;
    uint64_t last_sequence;
} counts;

static void count_in_order(void *context, const cc_event *event)
{
    counts *seen = context;
    if (event->id == CC_EVENT_FunctionEnter3) {
        seen->calls++;
        return;
    }
    assert_in_range(event->thread, 1, WRITERS + 1);
    assert_int_equal(event->fields[0].value.number, seen->records[event->thread]++);
    assert_true(event->sequence > seen->last_sequence);
    seen->last_sequence = event->sequence;
}

/* Leaves the trace's flags in `trace`, unloaded. */
static counts count_recording(cc_trace *trace)
{
    counts seen = {0};
    cc_trace_load(trace, recording_path());
    assert_string_equal(trace->problem, "");
    assert_true(cc_trace_each_event(trace, count_in_order, &seen));
    cc_trace_unload(trace);
    return seen;
}

static void *write_many(void *unused)
{
    for (uint64_t i = 0; i < EVENTS_EACH; i++) {
        EVENT(ExceptionOSHandlerEnter, i);
        cc_trace_write_call(CC_WORD_ENTER, 0);
    }
    return unused;
}

static void write_on_many_threads(void)
{
    pthread_t threads[WRITERS];
    for (size_t i = 0; i < WRITERS; i++)
        pthread_create(&threads[i], NULL, write_many, NULL);
    for (size_t i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);
    cc_trace_finish();
}

TEST(threads_writing_at_once_lose_nothing)
{
    assert_int_equal(record(write_on_many_threads), 0);
    cc_trace trace;
    counts seen = count_recording(&trace);
    assert_true(trace.finished);
    assert_int_equal(seen.last_sequence, WRITERS * EVENTS_EACH);
    assert_int_equal(seen.calls, WRITERS * EVENTS_EACH);
    for (size_t i = 2; i < WRITERS + 2; i++)
        assert_int_equal(seen.records[i], EVENTS_EACH);
}

static void work(void)
{
    cc_trace_write_call(CC_WORD_ENTER, symbol("Work"));
    EVENT(RuntimeResumeStarted);
    cc_trace_write_call(CC_WORD_TAILCALL, symbol("Work"));
}

static void call_round_a_worker(void)
{
    EVENT(RuntimeSuspendFinished);
    cc_trace_write_call(CC_WORD_ENTER, symbol("Main"));
    run_on_new_thread(work);
    EVENT(RuntimeResumeFinished);
    run_on_new_thread(work);
    cc_trace_write_call(CC_WORD_LEAVE, symbol("Main"));
}

TEST(calls_keep_their_place_among_other_threads_records)
{
    assert_int_equal(record(call_round_a_worker), 0);
    assert_shows(cc_show_text, "1 t1 RuntimeSuspendFinished\n"
                               "- t1 FunctionEnter3 function=Main\n"
                               "- t2 FunctionEnter3 function=Work\n"
                               "2 t2 RuntimeResumeStarted\n"
                               "- t2 FunctionTailcall3 function=Work\n"
                               "3 t1 RuntimeResumeFinished\n"
                               "- t3 FunctionEnter3 function=Work\n"
                               "4 t3 RuntimeResumeStarted\n"
                               "- t1 FunctionLeave3 function=Main\n"
                               "- t3 FunctionTailcall3 function=Work\n");
}

static void write_then_be_killed(void)
{
    write_many(NULL);
    (void)raise(SIGKILL);
}

TEST(sigkill_loses_nothing_that_was_written)
{
    assert_int_equal(WTERMSIG(record(write_then_be_killed)), SIGKILL);
    cc_trace trace;
    assert_int_equal(count_recording(&trace).records[1], EVENTS_EACH);
    assert_false(trace.finished);
}

/* The record's fields run into a page that cannot be read. */
static void crash_inside_a_record(void)
{
    EVENT(ExceptionOSHandlerEnter, 0);
    size_t page = cc_page_size();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 'x', page);
    mprotect(pages + page, page, PROT_NONE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)signal(SIGSEGV, SIG_DFL);
    cc_trace_write(CC_EVENT_ProfilerError, &(cc_buffer){.data = pages + page - 512, .size = 1024});
}

TEST(a_record_cut_short_by_a_crash_is_left_out)
{
    assert_int_equal(WTERMSIG(record(crash_inside_a_record)), SIGSEGV);
    assert_shows(cc_show_text, "1 t1 ExceptionOSHandlerEnter unused=0x0\n");
}

static void write_round_a_fork(void)
{
    EVENT(ExceptionOSHandlerEnter, 0);
    pid_t child = fork();
    if (child == 0) {
        EVENT(ExceptionOSHandlerLeave, 7);
        EVENT(ExceptionOSHandlerLeave, 8);
        symbol("FromChild");
        cc_trace_finish();
        _exit(0);
    }
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        abort();
    EVENT(ExceptionOSHandlerEnter, 1);
}

TEST(a_forked_child_writes_nothing)
{
    assert_int_equal(record(write_round_a_fork), 0);
    cc_trace trace;
    assert_int_equal(count_recording(&trace).records[1], 2);
    assert_false(trace.finished);
}

static void write_past_a_size_limit(void)
{
    rlim_t limit = 8 * cc_page_size();
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit});
    write_many(NULL);
    cc_trace_finish();
}

TEST(running_out_of_room_stops_the_recording_but_not_the_process)
{
    assert_int_equal(record(write_past_a_size_limit), 0);
    cc_trace trace;
    assert_in_range(count_recording(&trace).records[1], 1, EVENTS_EACH - 1);
    assert_true(trace.incomplete);
    assert_int_equal(trace.stop_cause, EFBIG);
}

enum {
    LONG_TEXT = 3 * 1024 * 1024
};

static void write_a_long_text(void)
{
    cc_buffer text = {0};
    memset(cc_buffer_extend(&text, LONG_TEXT), 'x', LONG_TEXT);
    cc_log_ProfilerError(text.data);
    cc_buffer_free(&text);
}

TEST(a_record_may_be_larger_than_a_chunk)
{
    assert_int_equal(record(write_a_long_text), 0);
    cc_buffer shown = render(cc_show_text, recording_path());
    assert_int_equal(shown.size, strlen("1 t1 ProfilerError message=\"\"\n") + LONG_TEXT);
    cc_buffer_free(&shown);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_writing_at_once_lose_nothing),
        cmocka_unit_test(calls_keep_their_place_among_other_threads_records),
        cmocka_unit_test(sigkill_loses_nothing_that_was_written),
        cmocka_unit_test(a_record_cut_short_by_a_crash_is_left_out),
        cmocka_unit_test(a_forked_child_writes_nothing),
        cmocka_unit_test(running_out_of_room_stops_the_recording_but_not_the_process),
        cmocka_unit_test(a_record_may_be_larger_than_a_chunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
