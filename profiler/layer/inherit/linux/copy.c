#include "layer/inherit/linux/copy.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "layer/inherit/linux/masks.h"
#include "layer/inherit/linux/registers.h"
#include "layer/inherit/linux/stack.h"
#include "layer/inherit/notes_linux.h"
#include "os/linux/libc.h"

enum {
    TICK_MICROSECONDS = 20000,
    IDLE_MICROSECONDS = 1000, /* of work in a tick */
    IDLE_TICKS = 25,
    MOST_TICKS = 500,
    LARGE_STACK = 1 << 20,
};

static void end(void)
{
    syscall(SYS_exit_group, 0);
}

static void on_fault(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details, (void)context;
    cc_stack_give_up_walk();
    end();
}

/* On a busy machine the copy may be slow, but it goes to sleep only to wait for a lock. */
static bool has_been_idle(void)
{
    static struct rusage earlier;
    static int64_t earlier_microseconds;
    struct rusage now;
    syscall(SYS_getrusage, RUSAGE_SELF, &now);
    int64_t microseconds = (now.ru_utime.tv_sec + now.ru_stime.tv_sec) * 1000000 +
                           now.ru_utime.tv_usec + now.ru_stime.tv_usec;
    bool is_idle = now.ru_nvcsw > earlier.ru_nvcsw && now.ru_majflt == earlier.ru_majflt &&
                   microseconds - earlier_microseconds < IDLE_MICROSECONDS;
    earlier = now;
    earlier_microseconds = microseconds;
    return is_idle;
}

/* Its holder is not in the copy, or has crashed with it, as inside free(). */
static void break_awaited_lock(const ucontext_t *interrupted)
{
    if (CC_SYSTEM_CALL(interrupted) == SYS_futex)
        cc_break_lock((int *)CC_FIRST_ARGUMENT(interrupted));
}

static void on_tick(int number, siginfo_t *details, void *context)
{
    static int ticks, idle_ticks;
    (void)number, (void)details;
    idle_ticks = has_been_idle() ? idle_ticks + 1 : 0;
    if (idle_ticks > 0)
        break_awaited_lock(context);
    if (idle_ticks == IDLE_TICKS || ++ticks == MOST_TICKS)
        end();
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    int flags = SA_SIGINFO | SA_RESTART | (CC_ON_MUSL ? SA_ONSTACK : 0);
    cc_real_sigaction(number, &(struct sigaction){.sa_sigaction = handler, .sa_flags = flags},
                      NULL);
    cc_mask_really(SIG_UNBLOCK, &only, NULL);
}

static long new_stack(void)
{
    return syscall(SYS_mmap, NULL, LARGE_STACK, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
}

static void call_on_large_stack(void (*work)(void *unused))
{
    long stack = new_stack();
    if (stack != -1)
        cc_call_on_stack(work, NULL, (void *)stack, LARGE_STACK);
}

/* The runtime's signal stack is smaller on musl. After a crash handler's abort, it has no room for
 * a third signal. It can be replaced only from another stack. */
static void replace_signal_stack(void *unused)
{
    (void)unused;
    long stack = new_stack();
    if (stack != -1)
        syscall(SYS_sigaltstack, &(stack_t){.ss_sp = (void *)stack, .ss_size = LARGE_STACK}, NULL);
}

void cc_in_copy(void (*work)(const void *argument), const void *argument)
{
    /* Not fork(), which runs the app's handlers and takes the allocator's locks. */
    long copy = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    while (copy > 0 && syscall(SYS_wait4, copy, NULL, 0, NULL) < 0 && errno == EINTR) {
    }
    if (copy != 0)
        return;
    prctl(PR_SET_DUMPABLE, 0);
    syscall(SYS_close, STDOUT_FILENO);
    syscall(SYS_close, STDERR_FILENO);
    if (CC_ON_MUSL)
        call_on_large_stack(replace_signal_stack);
    handle(SIGSEGV, on_fault);
    handle(SIGBUS, on_fault);
    handle(SIGABRT, on_fault);
    handle(SIGALRM, on_tick);
    const struct timeval tick = {.tv_usec = TICK_MICROSECONDS};
    syscall(SYS_setitimer, ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
    work(argument);
    end();
}

void cc_copy_finish_with(void (*work)(void *unused))
{
    call_on_large_stack(work);
    end();
}
