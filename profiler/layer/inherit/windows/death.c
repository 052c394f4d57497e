#include "layer/inherit/windows/death.h"

#include <string.h>

#include "layer/inherit/notes_windows.h"
#include "layer/inherit/slow_exit.h"
#include "layer/inherit/windows/roll_call.h"
#include "layer/inherit/windows/stack.h"
#include "os/loader.h"
#include "os/tasks.h"
#include "os/thread.h"
#include "os/windows/process/offspring.h"

enum {
    ABORTED = 3, /* the exit code of abort() */
    /* The harness knows Ctrl-C as SIGINT, and TerminateProcess as SIGKILL. */
    INTERRUPTED = 2,
    KILLED = 9,
};

static const char *harness_name;
static _Atomic int64_t exit_code = -1; /* once ExitProcess has begun */
/* It has overflowed its stack, and has not yet ended as a thread should. */
static _Atomic uint32_t overflowed_thread;
static CC_THREAD_LOCAL uintptr_t overflowed_at;

/* What is being described, since the deputy may do that. */
static struct {
    const char *kind;
    uint32_t code, thread;
    const cc_exception *exception;
    const cc_registers *registers;
    const cc_scene *scene;
} crash;

/* Process.Kill gives 0xFFFFFFFF, which is no exception's code. */
static bool is_exception_code(uint32_t code)
{
    return code >= 0x80000000U && code < 0xF0000000U;
}

static void note_status(uint32_t process, int64_t status)
{
    cc_note note = cc_note_of("reaped");
    cc_note_number(&note, status);
    cc_note_write(&note, process);
}

/* The child's own word comes first. It has none if it was killed, or failed fast unseen. */
static void note_child(uint32_t child, uint32_t code)
{
    note_status(child, is_exception_code(code) ? -(CC_CRASHED + code) : code);
}

static void note_request(int number, uint32_t process)
{
    cc_note note = cc_note_of("sent");
    cc_note_number(&note, number);
    cc_note_number(&note, cc_process_id());
    cc_note_number(&note, process);
    cc_note_write(&note, process);
}

static void note_end(int64_t status)
{
    note_status(cc_process_id(), status);
    if (harness_name) {
        cc_note note = cc_note_of("ended");
        cc_note_text(&note, harness_name);
        cc_note_number(&note, status);
        cc_note_write(&note, CC_ANY_PROCESS);
    }
}

static _Noreturn void die(uint32_t code)
{
    note_end(-(CC_CRASHED + code));
    cc_end_process(code);
}

static void note_native_part(void)
{
    cc_note_event(crash.kind, CC_CRASHED + crash.code, crash.thread);
    cc_note_modules();
    cc_note_frames(&crash.scene->stack);
    if (crash.exception->code == CC_STACK_OVERFLOW)
        cc_note_fact("overflow", "");
    cc_note note = cc_note_of("raised");
    cc_note_number(&note, crash.exception->code);
    cc_note_number(&note, (int64_t)crash.exception->detail);
    if (crash.exception->code)
        cc_note_write(&note, cc_portrayed_process());
}

static void note_managed_part(void *unused)
{
    (void)unused;
    if (corcheck_informant)
        cc_note_managed_frames(&crash.scene->stack.last);
}

static void note_crash(const char *kind, uint32_t code, const cc_exception *exception,
                       const cc_scene *scene)
{
    crash.kind = kind;
    crash.code = code;
    crash.thread = cc_thread_id();
    crash.exception = exception;
    crash.scene = scene;
    if (cc_portrayed_process())
        note_native_part();
}

static _Noreturn void die_of(uint32_t code, const cc_exception *exception, const cc_scene *scene)
{
    note_crash("fault", code, exception, scene);
    cc_deputy_do(note_managed_part, NULL);
    die(code);
}

/* A crash ends here and now, so that no DllMain can hide it behind a hang. */
static void judge_end(uint32_t code, bool is_orderly)
{
    const cc_scene *scene = cc_survey(NULL);
    uint32_t cause = scene->exception.code ? scene->exception.code : ABORTED * scene->is_aborting;
    bool is_deadlocked = corcheck_informant && corcheck_informant->is_deadlocked();
    bool is_abort = (scene->is_aborting || is_deadlocked) && code == ABORTED;
    if (is_abort && is_deadlocked) {
        cc_roll_call();
        scene = cc_survey(NULL);
    }
    bool is_expected = !cause && code == exit_code;
    if (is_abort || (cause && code == cause) ||
        (!is_orderly && !is_expected && is_exception_code(code)))
        die_of(code, &scene->exception, scene);
    if (is_expected || !cc_portrayed_process())
        return;
    if (cause) { /* a crash handler has chosen the code */
        note_crash("caught", cause, &scene->exception, scene);
        cc_deputy_do(note_managed_part, NULL);
    }
    if (scene->is_at_ctrl_c)
        note_request(INTERRUPTED, cc_process_id());
    cc_note_event("exit", code, cc_thread_id());
    if (scene->has_foreign_frame) {
        cc_note_modules();
        cc_note_frames(&scene->stack);
    }
}

/* Wine ends only the thread if its handlers overflow the stack again. */
static void die_if_overflow_killed(void)
{
    uint32_t thread = overflowed_thread;
    if (thread && thread != cc_thread_id() && cc_thread_has_ended(thread) &&
        overflowed_thread == thread)
        die(CC_STACK_OVERFLOW);
}

static void exiting(uint32_t code)
{
    die_if_overflow_killed();
    cc_linger_if_wished();
    cc_portrait_begin();
    judge_end(code, true);
    if (corcheck_informant && exit_code < 0 && corcheck_informant->is_another_stuck())
        cc_roll_call();
    exit_code = code;
    cc_deputy_dismiss();
    cc_portrait_end();
    if (corcheck_informant)
        corcheck_informant->before_threads_die();
}

/* Whether the thread is still in the handlers of its overflow. */
static bool is_out_of_stack(void)
{
    return (uintptr_t)__builtin_frame_address(0) < overflowed_at;
}

static void terminating(uint32_t code)
{
    if (is_out_of_stack() && is_exception_code(code))
        die(CC_STACK_OVERFLOW); /* there is no room to say more */
    cc_portrait_begin();
    judge_end(code, false);
    cc_each_ended_child(note_child);
    note_end(code);
}

static void fatal(const cc_exception *exception, const cc_registers *registers)
{
    if (is_out_of_stack())
        die(CC_STACK_OVERFLOW);
    cc_portrait_begin();
    die_of(exception->code, exception, cc_survey(registers));
}

static void swallowed(const cc_exception *exception, const cc_registers *registers)
{
    cc_portrait_begin();
    note_crash("swallowed", exception->code, exception, cc_survey(registers));
    cc_portrait_end();
}

static void describe_overflow(void *unused)
{
    crash.scene = cc_survey_from(crash.registers);
    crash.kind = crash.scene->may_catch ? "handled" : "fault";
    if (cc_portrayed_process())
        note_native_part();
    if (!crash.scene->may_catch && cc_thread_id() != crash.thread) /* so it is the deputy */
        note_managed_part(unused);
}

static void forget_overflow(void)
{
    uint32_t own = cc_thread_id();
    atomic_compare_exchange_strong(&overflowed_thread, &own, 0);
}

/* Unless the profiler may catch it, the process ends here. */
static void overflowed(const cc_exception *exception, const cc_registers *registers)
{
    cc_portrait_begin();
    crash.code = exception->code;
    crash.thread = cc_thread_id();
    overflowed_thread = crash.thread;
    crash.exception = exception;
    crash.registers = registers;
    crash.scene = NULL;
    overflowed_at = exception->stack_pointer;
    if (!cc_deputy_do(describe_overflow, NULL))
        describe_overflow(NULL);
    if (!crash.scene || !crash.scene->may_catch)
        die(exception->code);
    cc_at_thread_exit(forget_overflow);
    cc_portrait_end();
}

/* By now the deputy has been killed, so nobody could describe a hang there. */
static void detaching(uintptr_t entry)
{
    cc_place place;
    if (!cc_portrayed_process())
        return;
    if (entry && cc_locate(entry, &place))
        cc_note_module_at(place.base);
    cc_note note = cc_note_of("detaching");
    cc_note_number(&note, (int64_t)entry);
    cc_note_number(&note, cc_thread_id());
    cc_note_write(&note, cc_portrayed_process());
}

static void killing(uint32_t process)
{
    note_request(KILLED, process);
}

bool cc_death_watch(const char *started_as)
{
    static const cc_ending_listener listener = {exiting,   terminating, fatal,  overflowed,
                                                swallowed, detaching,   killing};
    /* The last note comes after our destructors, which free the variables' texts. */
    harness_name = started_as ? _strdup(started_as) : NULL;
    return cc_watch_endings(&listener);
}

void cc_death_look_around(void)
{
    cc_each_ended_child(note_child);
    die_if_overflow_killed();
}
