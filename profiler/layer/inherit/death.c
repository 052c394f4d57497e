#include "layer/inherit/death.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/inherit/notes.h"
#include "layer/inherit/stack.h"
#include "os/thread.h"
#include "os/witness.h"

CC_EXPORT cc_informant *corcheck_informant;

/* The runtime turns a SIGTRAP into an abort, but only if no handler came before its own. */
static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

enum {
    MILLISECONDS_TO_DIE = 1000
};

static pid_t watched; /* a forked child is not */
static atomic_bool describing, has_faulted;

/* One thread at a time, and with no handler of the app's in between. */
static void begin_describing(sigset_t *mask)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, mask);
    while (atomic_exchange(&describing, true))
        poll(NULL, 0, 1);
}

static void end_describing(const sigset_t *mask)
{
    describing = false;
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

static void note_event(const char *kind, int number)
{
    cc_whereabouts where =
        corcheck_informant ? corcheck_informant() : (cc_whereabouts){.during = ""};
    cc_note note = cc_note_of(kind);
    cc_note_number(&note, number);
    cc_note_number(&note, (int64_t)where.entry);
    cc_note_number(&note, where.thread);
    cc_note_text(&note, where.during);
    cc_note_write(&note, watched);
}

/* It leaves the process to the fate that it would have had with no witness, so that a core dump,
 * createdump and a debugger all see the fault itself. */
static void on_crash(int number, siginfo_t *details, void *context)
{
    int saved_errno = errno;
    bool comes_again = details && details->si_code > 0;
    if (getpid() == watched) {
        sigset_t mask;
        begin_describing(&mask);
        has_faulted = has_faulted || comes_again;
        note_event(comes_again ? "fault" : "signal", number);
        cc_stack_note_mappings(watched);
        cc_stack_note(watched, comes_again ? details : NULL, context);
        end_describing(&mask);
    }
    struct sigaction current;
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &current);
    /* Called by the runtime's handler, the default is only restored, as the runtime would do. */
    if (!comes_again && current.sa_sigaction == on_crash)
        syscall(SYS_tgkill, getpid(), (pid_t)cc_thread_id(), number);
    errno = saved_errno;
}

void cc_death_note_exit(int status, uintptr_t caller)
{
    if (getpid() != watched)
        return;
    sigset_t mask;
    begin_describing(&mask);
    note_event("exit", status & 0xff);
    if (caller) {
        cc_stack_note_mappings(watched);
        cc_stack_note_frame(watched, caller - 1, 0);
    }
    end_describing(&mask);
    /* But for the time that its description took, another thread's crash would have come first. */
    if (has_faulted && caller == 0)
        poll(NULL, 0, MILLISECONDS_TO_DIE);
}

/* A return from main does not come through our exit(). */
static void on_exit_called(int status, void *unused)
{
    (void)unused;
    cc_death_note_exit(status, 0);
}

void cc_death_watch(void)
{
    watched = getpid();
    on_exit(on_exit_called, NULL);
    const struct sigaction ours = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) {
        struct sigaction earlier;
        if (sigaction(crashes[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
            sigaction(crashes[i], &ours, NULL);
    }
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
    return number > 0 && number <= SIGRTMAX && sigaction(number, NULL, &action) == 0 &&
           action.sa_handler == SIG_DFL && !sigismember(&blocked, number);
}

void cc_death_note_own_signal(int number, uintptr_t caller)
{
    if (getpid() != watched || !may_be_fatal(number))
        return;
    int saved_errno = errno;
    sigset_t mask;
    begin_describing(&mask);
    note_event("signal", number);
    cc_stack_note_mappings(watched);
    cc_stack_note_frame(watched, caller - 1, 0);
    end_describing(&mask);
    errno = saved_errno;
}
