/* A subject that crashes or hangs where that is hard to see. UNRULY lists, with commas, what it
 * does, where it does that, and the crash handler that it has. */
#include <assert.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include "minimal/subject.h"

static ICorProfilerInfo3 *info;
static char *volatile nowhere;
static struct sigaction earlier;
static sigjmp_buf recovery;
static _Thread_local volatile bool is_probing;
static pthread_mutex_t modules = PTHREAD_MUTEX_INITIALIZER, probes = PTHREAD_MUTEX_INITIALIZER;
static sem_t has_probes;

static bool has(const char *word)
{
    const char *at = strstr(getenv("UNRULY"), word);
    return at && (at[strlen(word)] == ',' || at[strlen(word)] == '\0');
}

static void leave_mark(const char *name)
{
    close(creat(name, 0600));
}

static void on_crash(int number, siginfo_t *details, void *context)
{
    stack_t stack;
    sigset_t blocked;
    sigaltstack(NULL, &stack);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (has("plain") && (stack.ss_flags & SS_ONSTACK || !sigismember(&blocked, number) ||
                         sigismember(&blocked, SIGPROF) || details->si_addr != nowhere))
        _exit(3);
    if (is_probing)
        siglongjmp(recovery, 1);
    leave_mark("handled");
    if (has("chains"))
        earlier.sa_sigaction(number, details, context);
    if (has("resets") || has("raises"))
        (void)signal(number, SIG_DFL);
    if (has("raises"))
        (void)raise(number);
    if (has("aborts"))
        abort();
    if (has("exits"))
        _exit(0);
    if (has("falters"))
        nowhere[1] = 1; /* the handler's own crash */
}

static void install_handler(void)
{
    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    action.sa_flags &= has("plain") ? ~SA_ONSTACK : ~0;
    action.sa_flags |= has("once") ? (int)SA_RESETHAND : 0;
    sigaction(has("assert") ? SIGABRT : SIGSEGV, &action, &earlier);
    sigaction(has("assert") ? SIGABRT : SIGSEGV, NULL, &action);
    assert(action.sa_sigaction == on_crash);
}

static void write_through_null(void)
{
    *nowhere = 1; /* the null write */
}

static void measure_null(void)
{
    nowhere += strlen(nowhere); /* the null string */
}

static void read_safely(void)
{
    is_probing = true;
    if (sigsetjmp(recovery, true) == 0)
        write_through_null();
    is_probing = false;
}

static void pass_wild_id(void)
{
    CC_CALL(info, GetFunctionInfo, 8, NULL, &(ModuleID){0}, NULL); /* the wild ID */
}

// NOLINTNEXTLINE(misc-no-recursion): this is the fault
static void descend(void)
{
    if (!nowhere)
        descend(); /* the recursion */
}

static void take_huge_frame(void)
{
    volatile char table[(8 << 20) + 2048];
    table[0] = 1; /* the huge frame */
}

__attribute__((optimize("stack-protector-all"))) static void smash(void)
{
    char name[8];
    volatile size_t size = 200;
    memset(name, 'x', size);
} /* the protector */

static void overfill(void)
{
    char name[8];
    volatile size_t size = 200;
#ifdef __GLIBC__
    __builtin___memset_chk(name, 'x', size, sizeof name); /* the fortified call */
#endif
}

static void free_twice(void)
{
    char *volatile block = malloc(5000), *volatile neighbour = malloc(5000);
    free(block);
    free(block); /* the second free, which aborts with the heap's lock held */
    free(neighbour);
}

static void insist(void)
{
    assert(nowhere); /* the assertion */
}

static void block_all_signals(void)
{
    sigset_t all, blocked;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    assert(sigismember(&blocked, SIGSEGV) && sigismember(&blocked, SIGBUS));
}

static void *apply_probes(void *unused)
{
    block_all_signals();
    pthread_setname_np(pthread_self(), "prober");
    pthread_mutex_lock(&probes); /* the worker's first lock */
    sem_post(&has_probes);
    leave_mark("deadlocked");
    pthread_mutex_lock(&modules); /* the worker's second lock */
    return unused;
}

static void deadlock(void)
{
    pthread_t worker;
    pthread_mutex_lock(&modules); /* the callback's first lock */
    sem_init(&has_probes, 0, 0);
    pthread_create(&worker, NULL, apply_probes, NULL);
    sem_wait(&has_probes);
    pthread_mutex_lock(&probes); /* the callback's second lock */
}

static void misbehave(void)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } deeds[] = {
        {"probe", read_safely}, {"write", write_through_null}, {"strlen", measure_null},
        {"api", pass_wild_id},  {"recurse", descend},          {"huge", take_huge_frame},
        {"smash", smash},       {"overfill", overfill},        {"assert", insist},
        {"twice", free_twice},  {"deadlock", deadlock},
    };
    for (size_t i = 0; i < sizeof deeds / sizeof *deeds; i++) {
        if (has(deeds[i].name))
            deeds[i].run();
    }
}

static void *work(void *unused)
{
    if (has("blocking"))
        block_all_signals();
    misbehave();
    return unused;
}

static void on_sample(int number)
{
    (void)number;
    misbehave();
}

/* What _FORTIFY_SOURCE makes of ppoll. */
int fortified_ppoll(struct pollfd *files, nfds_t count, const struct timespec *limit,
                    const sigset_t *set, size_t room) __asm__("__ppoll_chk");

static void await_sample(void)
{
    sigset_t sample, others;
    sigemptyset(&sample);
    sigaddset(&sample, SIGPROF);
    sigfillset(&others);
    sigdelset(&others, SIGPROF);
    sigdelset(&others, SIGSEGV);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_sample}, NULL);
    pthread_sigmask(SIG_BLOCK, &sample, NULL);
    (void)raise(SIGPROF);
    sigsuspend(&others);
    (void)raise(SIGPROF);
    pselect(0, NULL, NULL, NULL, NULL, &others);
    (void)raise(SIGPROF);
    ppoll(NULL, 0, NULL, &others);

    struct epoll_event event;
    int poller = epoll_create1(EPOLL_CLOEXEC);
    (void)raise(SIGPROF);
    epoll_pwait(poller, &event, 1, -1, &others);
#ifdef __GLIBC__
    (void)raise(SIGPROF);
    fortified_ppoll(NULL, 0, NULL, &others, 0);
#endif
#if __GLIBC_MINOR__ >= 35
    (void)raise(SIGPROF);
    epoll_pwait2(poller, &event, 1, NULL, &others);
#endif
    close(poller);
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    pthread_t thread;
    struct sigaction sampling = {.sa_handler = on_sample};
    sigfillset(&sampling.sa_mask);
    if (has("callback"))
        misbehave();
    if (has("thread") && pthread_create(&thread, NULL, work, NULL) == 0)
        pthread_join(thread, NULL);
    if (has("sample") && sigaction(SIGPROF, &sampling, NULL) == 0)
        (void)raise(SIGPROF); /* the sample */
    if (has("awaited"))
        await_sample();
    return S_OK;
}

__attribute__((destructor)) static void unload(void)
{
    if (has("destructor"))
        misbehave();
}

/* The runtime writes to stderr before it aborts. */
static void clog_stderr(void)
{
    int ends[2];
    if (pipe2(ends, O_NONBLOCK) != 0)
        abort();
    while (write(ends[1], "x", 1) == 1)
        continue;
    fcntl(ends[1], F_SETFL, 0);
    dup2(ends[1], STDERR_FILENO);
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    if (has("handler"))
        install_handler();
    if (has("clogged"))
        clog_stderr();
    info = subject_query(runtime, &IID_ICorProfilerInfo3);
    return CC_CALL(info, SetEventMask, COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_MONITOR_THREADS);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ExceptionThrown = exception_thrown;
}
