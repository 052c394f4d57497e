#include "os/thread.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"

static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static atomic_bool have_exit_key;
typedef void exit_handler(void);
static exit_handler *_Atomic exit_handlers[4];
static atomic_uint threads_in_handlers;

CC_THREAD_LOCAL volatile cc_signal_hold cc_thread_hold;

bool cc_defer_signal(int number, void *details, void *context)
{
    int saved_errno = errno;
    /* Under SA_NODEFER it would come again at once. */
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    bool is_queued = syscall(SYS_rt_tgsigqueueinfo, getpid(), cc_thread_id(), number, details) == 0;
    if (is_queued) {
        sigaddset(&((ucontext_t *)context)->uc_sigmask, number);
        __atomic_fetch_or(&cc_thread_hold.deferred, UINT64_C(1) << (number - 1), __ATOMIC_RELAXED);
    }
    errno = saved_errno;
    return is_queued;
}

void cc_unblock_deferred_signals(void)
{
    uint64_t deferred = __atomic_exchange_n(&cc_thread_hold.deferred, 0, __ATOMIC_RELAXED);
    sigset_t signals;
    sigemptyset(&signals);
    for (; deferred != 0; deferred &= deferred - 1)
        sigaddset(&signals, __builtin_ctzll(deferred) + 1);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

void cc_lock_take(cc_lock *lock)
{
    cc_hold_signals();
    pthread_mutex_lock(lock);
}

void cc_lock_drop(cc_lock *lock)
{
    pthread_mutex_unlock(lock);
    cc_release_signals();
}

void cc_call_once(cc_once *once, void (*work)(void))
{
    pthread_once(once, work);
}

uint32_t cc_process_id(void)
{
    return (uint32_t)getpid();
}

uint32_t cc_thread_id(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

uint32_t cc_main_thread_id(void)
{
    return cc_process_id();
}

static uint64_t nanoseconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t cc_nanoseconds(void)
{
    return nanoseconds_on(CLOCK_MONOTONIC);
}

uint64_t cc_rough_nanoseconds(void)
{
    return nanoseconds_on(CLOCK_MONOTONIC_COARSE);
}

void cc_sleep_milliseconds(unsigned milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    while (nanosleep(&left, &left) != 0) {
    }
}

static void run_exit_handler(void *unused)
{
    (void)unused;
    cc_hold_signals();
    threads_in_handlers++;
    for (size_t i = 0; have_exit_key && i < CC_LENGTH(exit_handlers); i++) {
        void (*handler)(void) =
            exit_handlers[i]; /* gcc calls through an atomic with a plain load */
        if (handler)
            handler();
    }
    cc_release_signals();
    threads_in_handlers--;
}

static void create_exit_key(void)
{
    have_exit_key = pthread_key_create(&exit_key, run_exit_handler) == 0;
}

/* Once the library is unloaded, a thread's exit must not call into it. */
__attribute__((destructor)) static void delete_exit_key(void)
{
    if (atomic_exchange(&have_exit_key, false))
        pthread_key_delete(exit_key);
}

void cc_ignore_thread_exits(void)
{
    pthread_once(&exit_key_once, create_exit_key);
    delete_exit_key();
    while (threads_in_handlers > 0)
        cc_sleep_milliseconds(1);
}

void cc_at_thread_exit(void (*handler)(void))
{
    for (size_t i = 0; i < CC_LENGTH(exit_handlers); i++) {
        exit_handler *held = NULL;
        if (atomic_compare_exchange_strong(&exit_handlers[i], &held, handler) || held == handler)
            break;
    }
    pthread_once(&exit_key_once, create_exit_key);
    if (have_exit_key)
        pthread_setspecific(exit_key, &exit_key);
}

void cc_at_fork_in_child(void (*handler)(void))
{
    pthread_atfork(NULL, NULL, handler);
}
