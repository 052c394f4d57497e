#include "layer/inherit/copy.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>

#include <unistd.h>

#include "layer/inherit/masks.h"
#include "layer/inherit/notes.h"
#include "layer/inherit/stack.h"

enum {
    TICK_MICROSECONDS = 20000,
    IDLE_TICKS = 15,
    MOST_TICKS = 500,
    LARGE_STACK = 1 << 20,
};

static void end(void)
{
    syscall(SYS_exit_group, 0);
}

static void on_fault(int number)
{
    (void)number;
    cc_stack_give_up_walk();
    end();
}

/* On a busy machine the copy may be slow, but it goes to sleep only to wait for a lock. */
static void on_tick(int number)
{
    static long sleeps, reads;
    static int ticks, idle_ticks;
    (void)number;
    struct rusage usage;
    syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    idle_ticks = usage.ru_nvcsw > sleeps && usage.ru_majflt == reads ? idle_ticks + 1 : 0;
    sleeps = usage.ru_nvcsw;
    reads = usage.ru_majflt;
    if (idle_ticks == IDLE_TICKS || ++ticks == MOST_TICKS)
        end();
}

static void handle(int number, void (*handler)(int))
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    cc_real_sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART},
                      NULL);
    cc_mask_really(SIG_UNBLOCK, &only, NULL);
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
    handle(SIGSEGV, on_fault);
    handle(SIGBUS, on_fault);
    handle(SIGABRT, on_fault);
    handle(SIGALRM, on_tick);
    const struct timeval tick = {.tv_usec = TICK_MICROSECONDS};
    syscall(SYS_setitimer, ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
    work(argument);
    end();
}

static void (*last_work)(void);

static void do_last_work(void)
{
    last_work();
    end();
}

void cc_copy_finish_with(void (*work)(void))
{
    static ucontext_t elsewhere;
    long stack = syscall(SYS_mmap, NULL, LARGE_STACK, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    last_work = work;
    if (stack != -1 && getcontext(&elsewhere) == 0) {
        elsewhere.uc_stack = (stack_t){.ss_sp = (void *)stack, .ss_size = LARGE_STACK};
        makecontext(&elsewhere, do_last_work, 0);
        setcontext(&elsewhere);
    }
    end();
}
