/* Signal handlers that do too much, and ones that keep the runtime's signals from it. */
#include <errno.h>
#include <link.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "faults/fault.h"
#include "faults/inside/signal_static_linux.h"

enum {
    SAMPLE_MICROSECONDS = 2000
};

static struct sigaction earlier;
static sem_t sampled;
static void *volatile sample;

static bool install(int number, void (*handler)(int, siginfo_t *, void *), struct sigaction *saved)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    action.sa_flags |= number == SIGSEGV ? SA_ONSTACK : 0;
    return sigaction(number, &action, saved) == 0;
}

static HRESULT interrupt(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    cc_fault_fires();
    errno = 0;
    (void)raise(SIGPROF);
    return S_OK;
}

static void store_sample(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details, (void)context;
    static char set_aside[64];
    sample = cc_near_miss ? set_aside : malloc(sizeof set_aside);
    if (!cc_near_miss)
        free(sample);
}

static bool install_storing_handler(void)
{
    return install(SIGPROF, store_sample, NULL);
}

static void announce_sample(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details, (void)context;
    int saved_errno = errno;
    if (write(-1, "", 1) < 0 && cc_near_miss)
        errno = saved_errno;
}

static bool install_announcing_handler(void)
{
    return install(SIGPROF, announce_sample, NULL);
}

static void check_sender(int number, siginfo_t *details, void *context)
{
    (void)number;
    sample = details->si_pid == cc_cached_process_id() ? context : NULL;
}

static bool install_checking_handler(void)
{
    if (cc_near_miss)
        cc_cached_process_id();
    return install(SIGPROF, check_sender, NULL);
}

static int skip_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)library, (void)size, (void)context;
    return 1;
}

static void find_library(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details;
    if (!cc_near_miss)
        dl_iterate_phdr(skip_library, context);
    sem_post(&sampled);
}

static HRESULT start_timer(void)
{
    cc_fault_fires();
    const struct timeval pause = {.tv_usec = SAMPLE_MICROSECONDS};
    bool started = sem_init(&sampled, 0, 0) == 0 && install(SIGPROF, find_library, NULL) &&
                   setitimer(ITIMER_PROF, &(struct itimerval){pause, pause}, NULL) == 0;
    return started ? S_OK : E_FAIL;
}

static void note_crash(int number, siginfo_t *details, void *context)
{
    sample = details->si_addr;
    if (cc_near_miss)
        earlier.sa_sigaction(number, details, context);
}

static HRESULT watch_for_crashes(void)
{
    cc_fault_fires();
    return install(SIGSEGV, note_crash, &earlier) ? S_OK : E_FAIL;
}

static void count_sample(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details;
    sample = context;
}

static HRESULT take_real_time_signal(void)
{
    cc_fault_fires();
    return install(SIGRTMIN + cc_near_miss, count_sample, NULL) ? S_OK : E_FAIL;
}

static const cc_fault faults[] = {
    {"signal-handler-allocates", COR_PRF_MONITOR_EXCEPTIONS, .install = install_storing_handler,
     .on.ExceptionThrown = interrupt},
    {"signal-handler-changes-errno", COR_PRF_MONITOR_EXCEPTIONS,
     .install = install_announcing_handler, .on.ExceptionThrown = interrupt},
    {"signal-handler-initialises-static", COR_PRF_MONITOR_EXCEPTIONS,
     .install = install_checking_handler, .on.ExceptionThrown = interrupt},
    {"signal-handler-lists-libraries", .finish = start_timer},
    {"signal-handler-keeps-null-reference", .finish = watch_for_crashes},
    {"signal-of-the-runtime-taken", .finish = take_real_time_signal},
    {0},
};
CC_REGISTER_FAULTS(faults)
