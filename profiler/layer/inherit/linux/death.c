#include "layer/inherit/linux/death.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "layer/inherit/linux/portrait.h"
#include "layer/inherit/linux/roll_call.h"
#include "layer/inherit/notes_linux.h"
#include "os/thread.h"

enum {
    MILLISECONDS_TO_DIE = 1000
};

static atomic_bool has_faulted;
/* The signal whose handler this thread entered last, unless that has returned. */
static CC_THREAD_LOCAL cc_arrival in_handler;

bool cc_death_is_watched(void)
{
    return cc_portrayed_process() != 0 && getpid() == cc_portrayed_process();
}

static void note_signal(const char *kind, const cc_arrival *signal, bool may_have_left)
{
    cc_note_event(kind, signal->number, cc_thread_id());
    cc_stack_note_mappings(cc_portrayed_process());
    cc_portrait_of_crash(signal, may_have_left);
}

/* If it is a crash handler that ends the process, the news is the crash. */
static void note_what_was_caught(void)
{
    if (in_handler.interrupted)
        note_signal("caught", &in_handler, true);
    in_handler.interrupted = NULL;
}

static void note_caller(uintptr_t caller)
{
    cc_stack_note_mappings(cc_portrayed_process());
    cc_note_frame(caller - 1, 0);
}

void cc_death_note_crash(const cc_arrival *signal)
{
    if (!cc_death_is_watched())
        return;
    cc_roll_call_if_deadlocked(signal->interrupted);
    sigset_t mask;
    cc_portrait_begin(&mask);
    has_faulted = has_faulted || signal->fault;
    if (!signal->fault && in_handler.interrupted != signal->interrupted)
        note_what_was_caught();
    note_signal(signal->fault ? "fault" : "signal", signal, false);
    cc_portrait_end(&mask);
}

/* Most faults are the runtime's null references, so they must cost little. Two cannot wait: the
 * runtime takes a stack overflow to another stack, from which no unwinder gets back; and if a
 * handler of SIGABRT returns, abort() ends the process with no further call that we could see. */
void cc_death_before_handler(const cc_arrival *signal, bool is_runtimes)
{
    bool may_end_unseen =
        signal->number == SIGABRT ? !is_runtimes : cc_stack_has_overflowed(signal);
    if (may_end_unseen && cc_death_is_watched()) {
        int saved_errno = errno;
        sigset_t mask;
        cc_portrait_begin(&mask);
        note_what_was_caught();
        note_signal("handled", signal, false);
        if (is_runtimes) { /* it never recovers, but it may hang */
            cc_note note = cc_note_of("fatal");
            cc_note_write(&note, cc_portrayed_process());
        }
        cc_portrait_end(&mask);
        errno = saved_errno;
    }
    if (!is_runtimes)
        in_handler = *signal;
}

void cc_death_after_handler(void)
{
    in_handler.interrupted = NULL;
}

/* But for the time that its description takes, another thread's crash would come before the exit.
 */
static void yield_to_crash(void)
{
    sigset_t mask;
    cc_portrait_begin(&mask); /* waits for a description that is under way */
    cc_portrait_end(&mask);
    for (int waited = 0; has_faulted && waited < MILLISECONDS_TO_DIE; waited++)
        cc_pause_millisecond();
}

void cc_death_note_exit(int status, uintptr_t caller)
{
    if (!cc_death_is_watched())
        return;
    sigset_t mask;
    cc_portrait_begin(&mask);
    note_what_was_caught();
    cc_note_event("exit", status & 0xff, cc_thread_id());
    if (caller)
        note_caller(caller);
    cc_portrait_end(&mask);
    if (caller == 0)
        yield_to_crash();
}

void cc_death_at_last_moment(void)
{
    if (!cc_death_is_watched())
        return;
    yield_to_crash();
    cc_roll_call_if_stuck();
}

void cc_death_watch(void)
{
    cc_portraits_start();
}

/* A sampler may send itself thousands of signals, which it handles or waits for. */
static bool may_be_fatal(int number)
{
    static const int harmless[] = {SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP,
                                   SIGTTIN, SIGTTOU, SIGURG,  SIGWINCH};
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++) {
        if (number == harmless[i])
            return false;
    }
    /* The runtime's handlers of these send them again. */
    if (number == SIGTERM || number == SIGINT || number == SIGQUIT)
        return true;
    struct sigaction action;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return number > 0 && number <= SIGRTMAX && cc_real_sigaction(number, NULL, &action) == 0 &&
           action.sa_handler == SIG_DFL && !sigismember(&blocked, number);
}

void cc_death_note_own_signal(int number, uintptr_t caller)
{
    if (!cc_death_is_watched() || !may_be_fatal(number))
        return;
    int saved_errno = errno;
    sigset_t mask;
    cc_portrait_begin(&mask);
    note_what_was_caught();
    cc_note_event("signal", number, cc_thread_id());
    note_caller(caller);
    cc_portrait_end(&mask);
    struct sigaction action;
    if ((number == SIGTERM || number == SIGINT) && cc_real_sigaction(number, NULL, &action) == 0 &&
        action.sa_handler == SIG_DFL)
        cc_roll_call_if_stuck();
    errno = saved_errno;
}
