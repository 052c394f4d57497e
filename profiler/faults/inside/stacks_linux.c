/* A crash under a signal handler of the profiler's own. */
#include <setjmp.h>
#include <signal.h>

#include "faults/fault.h"
#include "faults/inside/stacks.h"
#include "os/thread.h"

void cc_deafen_worker(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

static CC_THREAD_LOCAL sigjmp_buf *volatile recovery;

/* It never calls the handler that it replaced, and is in place only for one read. */
static void recover_or_die(int number)
{
    if (recovery)
        siglongjmp(*recovery, 1);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static HRESULT read_unknown_memory(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    static const volatile int *volatile unknown;
    struct sigaction earlier;
    sigjmp_buf after_read;
    cc_fault_fires();
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover_or_die}, &earlier);
    recovery = cc_near_miss ? &after_read : NULL;
    if (sigsetjmp(after_read, true) == 0)
        (void)*unknown; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
    recovery = NULL;
    sigaction(SIGSEGV, &earlier, NULL);
    return S_OK;
}

static const cc_fault faults[] = {
    {"crash-under-own-handler", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionThrown = read_unknown_memory},
    {0},
};
CC_REGISTER_FAULTS(faults)
