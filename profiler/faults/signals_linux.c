/* Samplers that use a signal. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for SA_ONSTACK

#include <signal.h>

#include "faults/fault.h"
#include "os/pause.h"
#include "os/thread.h"
#include "reference/attach.h"

enum {
    SAMPLE_MICROSECONDS = 5000,
    UNWINDER_BYTES = 64 << 10
};

static cc_lock cache_lock = CC_LOCK_INITIALIZER;
static pthread_t main_thread;

static bool handle_with(void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | flags};
    return sigaction(SIGPROF, &action, NULL) == 0;
}

static void take_sample(int number)
{
    (void)number;
}

static void *sample_by_the_clock(void *unused)
{
    for (;; cc_sleep_microseconds(SAMPLE_MICROSECONDS))
        pthread_kill(cc_near_miss ? pthread_self() : main_thread, SIGPROF);
    return unused;
}

static HRESULT start_sampler(void)
{
    pthread_t sampler;
    main_thread = pthread_self();
    cc_fault_fires();
    bool started = handle_with(take_sample, 0) &&
                   pthread_create(&sampler, NULL, sample_by_the_clock, NULL) == 0;
    return started ? S_OK : E_FAIL;
}

static CC_THREAD_LOCAL volatile bool holds_cache;

static void sample_with_cache(int number)
{
    (void)number;
    if (cc_near_miss && holds_cache)
        return;
    cc_lock_take(&cache_lock);
    cc_lock_drop(&cache_lock);
}

static bool install_locking_handler(void)
{
    return handle_with(sample_with_cache, 0);
}

/* The signal comes at the worst moment, as one of many would. */
static HRESULT update_cache(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    cc_fault_fires();
    cc_lock_take(&cache_lock);
    holds_cache = true;
    (void)raise(SIGPROF);
    holds_cache = false;
    cc_lock_drop(&cache_lock);
    return S_OK;
}

static void sample_with_unwinder(int number)
{
    volatile char scratch[UNWINDER_BYTES];
    for (size_t i = sizeof scratch; i-- > 0;)
        scratch[i] = (char)number;
}

static bool install_greedy_handler(void)
{
    return handle_with(sample_with_unwinder, cc_near_miss ? 0 : SA_ONSTACK);
}

static HRESULT handle_ticks(void)
{
    cc_fault_fires();
    return signal(SIGPROF, take_sample) == SIG_ERR ? E_FAIL : S_OK;
}

static HRESULT leave_handler(ICorProfilerCallback11 *self)
{
    if (cc_near_miss)
        (void)signal(SIGPROF, SIG_IGN);
    return cc_detach_succeeded(self);
}

static const cc_fault faults[] = {
    {"signal-interrupts-app", .finish = start_sampler},
    {"signal-takes-held-lock", COR_PRF_MONITOR_EXCEPTIONS, .install = install_locking_handler,
     .on.ExceptionThrown = update_cache},
    {"signal-overflows-its-stack", COR_PRF_MONITOR_EXCEPTIONS, .install = install_greedy_handler,
     .on.ExceptionThrown = update_cache},
    {"handler-left-at-detach", .finish = handle_ticks, .on.ProfilerDetachSucceeded = leave_handler},
    {0},
};
CC_REGISTER_FAULTS(faults)
