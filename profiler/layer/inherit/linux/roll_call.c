#include "layer/inherit/linux/roll_call.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/inherit/linux/portrait.h"
#include "layer/inherit/linux/relay.h"
#include "layer/inherit/notes_linux.h"
#include "os/thread.h"

enum {
    /* glibc's own signal for setuid(), and musl's for cancelling. No thread may block it. */
    UNBLOCKABLE = 33,
    MILLISECONDS_FOR_ANSWER = 1500,
    MILLISECONDS_TO_END = 1000, /* after that, the process may be waiting for a stopped thread */
};

/* As the kernel has it. The C library's sigaction() refuses that signal. */
typedef struct kernel_action {
    void (*handler)(int number, siginfo_t *details, void *context);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} kernel_action;

static atomic_bool has_begun, is_ending;
static atomic_int arrived, answered;
static kernel_action libcs;

static void describe_self(void *context)
{
    sigset_t mask;
    cc_portrait_begin(&mask);
    cc_portrait_of_thread(&(cc_arrival){.interrupted = context});
    cc_portrait_end(&mask);
}

/* A thread then stays here: the signal may have cut its wait short, and so have ended the hang. */
static void answer(int number, siginfo_t *details, void *context)
{
    int saved_errno = errno;
    if (details->si_code == SI_QUEUE) {
        arrived++;
        describe_self(context);
        answered++;
        for (int waited = 0; waited < MILLISECONDS_TO_END; waited += is_ending)
            cc_pause_millisecond();
    } else if (libcs.flags & SA_SIGINFO) {
        libcs.handler(number, details, context);
    }
    errno = saved_errno;
}

static bool ask(const char *name)
{
    pid_t thread = 0;
    for (; *name >= '0' && *name <= '9'; name++)
        thread = 10 * thread + (*name - '0');
    siginfo_t details = {.si_signo = UNBLOCKABLE, .si_code = SI_QUEUE};
    return thread != 0 && thread != (pid_t)cc_thread_id() &&
           syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, UNBLOCKABLE, &details) == 0;
}

/* Returns how many were asked. */
static int ask_other_threads(void)
{
    static _Alignas(struct dirent) char entries[1 << 14];
    kernel_action ours;
    syscall(SYS_rt_sigaction, SIGSTKFLT, NULL, &ours, sizeof ours.mask); /* for its restorer */
    ours.handler = answer;
    ours.flags |= SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    ours.mask = UINT64_MAX;
    syscall(SYS_rt_sigaction, UNBLOCKABLE, &ours, &libcs, sizeof ours.mask);

    int asked = 0;
    long tasks = syscall(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
    for (long size; (size = syscall(SYS_getdents64, tasks, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent *entry = (const struct dirent *)(entries + at);
            asked += ask(entry->d_name);
            at += entry->d_reclen;
        }
    }
    syscall(SYS_close, tasks);
    return asked;
}

/* `context` is null if the calling thread is of no interest. */
static void call_roll(void *context)
{
    /* No thread starts on its description, which takes time, until all have been stopped. */
    sigset_t mask;
    cc_portrait_begin(&mask);
    int asked = ask_other_threads();
    cc_stack_note_mappings(cc_portrayed_process());
    cc_portrait_end(&mask);
    if (context)
        describe_self(context);
    for (int waited = 0; answered < asked && waited < MILLISECONDS_FOR_ANSWER;) {
        cc_pause_millisecond();
        waited += arrived == answered;
    }
    cc_note note = cc_note_of("called");
    cc_note_write(&note, cc_portrayed_process());
}

static void on_request(int number, siginfo_t *details, void *context)
{
    (void)number;
    if (cc_relay_receive(details, context) || getpid() != cc_portrayed_process() ||
        atomic_exchange(&has_begun, true))
        return;
    call_roll(context);
    for (;;)
        syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
}

void cc_roll_call_start(void)
{
    struct sigaction action = {.sa_sigaction = on_request, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    cc_real_sigaction(SIGSTKFLT, &action, NULL);
}

void cc_roll_call_if_stuck(void)
{
    if (!corcheck_informant || !corcheck_informant->is_another_stuck() ||
        atomic_exchange(&has_begun, true))
        return;
    call_roll(NULL);
    is_ending = true;
}

void cc_roll_call_if_deadlocked(void *interrupted)
{
    if (corcheck_informant && corcheck_informant->is_deadlocked() &&
        !atomic_exchange(&has_begun, true))
        call_roll(interrupted);
}
