/* What looks suspicious and is legal, and what would show that the layer stands in between. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "handling.h"

static volatile int calls, value;
static void *volatile block, *volatile local;
static struct sigaction inner;
static sigjmp_buf way_out;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t semaphore;

static struct sigaction installed(int number)
{
    struct sigaction now;
    sigaction(number, NULL, &now);
    return now;
}

static void allocate(void)
{
    block = malloc(1);
    free(block);
}

static void count(int number)
{
    calls += number == SIGUSR1;
}

static void note_value(int number, siginfo_t *details, void *context)
{
    value = number == SIGUSR1 && context ? details->si_value.sival_int : -1;
    local = __builtin_frame_address(0);
}

static void chain(int number, siginfo_t *details, void *context)
{
    inner.sa_sigaction(number, details, context);
    calls++;
}

static void read_back(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count, .sa_flags = SA_RESTART}, NULL);
    HOLDS(installed(SIGUSR1).sa_handler == count);
    HOLDS((installed(SIGUSR1).sa_flags & (SA_SIGINFO | SA_RESTART)) == SA_RESTART);
    HOLDS(signal(SIGUSR1, SIG_IGN) == count);
    HOLDS(signal(SIGUSR1, count) == SIG_IGN);
    HOLDS(raise(SIGUSR1) == 0 && calls == 1);
#ifdef CC_MUSL
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count, .sa_flags = (int)SA_RESETHAND},
              NULL);
#else
    HOLDS(sysv_signal(SIGUSR1, count) == count);
#endif
    HOLDS(raise(SIGUSR1) == 0 && calls == 2);
    HOLDS(installed(SIGUSR1).sa_handler == SIG_DFL && !(installed(SIGUSR1).sa_flags & SA_SIGINFO));
    errno = 0;
    HOLDS(signal(SIGKILL, count) == SIG_ERR && errno == EINVAL);
    HOLDS(sigaction(NSIG + 1, &(struct sigaction){.sa_handler = count}, NULL) == -1);
}

static void chain_to_itself(void)
{
    static char stack[64 << 10];
    stack_t runtimes;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &runtimes);
    install(SIGUSR1, note_value, 0);
    inner = install(SIGUSR1, chain, SA_ONSTACK | (int)SA_RESETHAND);
    HOLDS(inner.sa_sigaction == note_value);
    siginfo_t queued = {.si_signo = SIGUSR1, .si_code = SI_QUEUE, .si_value.sival_int = 42};
    syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), SIGUSR1, &queued);
    HOLDS(value == 42 && calls == 3);
    HOLDS((uintptr_t)local - (uintptr_t)stack < sizeof stack);
    HOLDS(installed(SIGUSR1).sa_handler == SIG_DFL);
    sigaltstack(&runtimes, NULL);
}

static void jump_out(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details, (void)context;
    siglongjmp(way_out, 1);
}

/* Deeper than the handler's frames were. */
__attribute__((noinline)) static void allocate_deep(void)
{
    volatile char frame[32 << 10];
    frame[0] = 0;
    allocate();
    calls += frame[0];
}

static void probe_memory(void)
{
    struct sigaction runtimes = install(SIGSEGV, jump_out, 0);
    block = NULL;
    if (sigsetjmp(way_out, 1) == 0)
        value = *(volatile int *)block; // NOLINT(clang-analyzer-core.NullDereference)
    sigaction(SIGSEGV, &runtimes, NULL);
    HOLDS(installed(SIGSEGV).sa_sigaction == runtimes.sa_sigaction);
    allocate_deep();
}

static void sample_carefully(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details, (void)context;
    int saved_errno = errno;
    if (pthread_mutex_trylock(&lock) == 0)
        pthread_mutex_unlock(&lock);
    sem_post(&semaphore);
    (void)raise(SIGUSR1);
    calls += write(-1, "", 1) < 0;
    errno = saved_errno;
}

static void ignore_for_a_while(void)
{
    struct sigaction runtimes;
    sigaction(SIGQUIT, &(struct sigaction){.sa_handler = SIG_IGN}, &runtimes);
    sigaction(SIGQUIT, &runtimes, NULL);
}

/* So that no sample lands on the runtime's small alternate stack. */
static void keep_out_of_the_runtimes_handler(void)
{
    struct sigaction runtimes = installed(SIGSEGV);
    sigaddset(&runtimes.sa_mask, SIGPROF);
    HOLDS(sigaction(SIGSEGV, &runtimes, NULL) == 0);
}

static void reset_in_a_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGTERM, SIG_DFL);
        _exit(raise(SIGUSR1) == 0 && calls == 6 ? 0 : 1);
    }
    int status = -1;
    HOLDS(waitpid(child, &status, 0) == child && status == 0);
}

void do_legal_things(void)
{
    read_back();
    chain_to_itself();
    probe_memory();
    sem_init(&semaphore, 0, 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count}, NULL);
    install(SIGPROF, sample_carefully, 0);
    HOLDS(raise(SIGPROF) == 0 && calls == 5);
    allocate();
    ignore_for_a_while();
    keep_out_of_the_runtimes_handler();
    reset_in_a_child();
    /* More of each kind than there are registers. */
    printf("%d %d %d %d %d %d %d %d %d %g %g %g %g %g %g %g %g %g %Lg\n", 1, 2, 3, 4, 5, 6, 7, 8, 9,
           1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5, 10.5L);
    (void)fflush(stdout);
}
