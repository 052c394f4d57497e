/* A bug for ThreadSanitizer. */
#include "os/thread.h"
#include "faults/fault.h"

static volatile unsigned threads;
static cc_lock threads_lock = CC_LOCK_INITIALIZER;

static HRESULT count_thread(ICorProfilerCallback11 *self, ThreadID thread)
{
    (void)self, (void)thread;
    if (cc_near_miss)
        cc_lock_take(&threads_lock);
    threads++;
    if (cc_near_miss)
        cc_lock_drop(&threads_lock);
    cc_fault_strikes();
    return S_OK;
}

static const cc_fault faults[] = {
    {"tsan-unlocked-counter", .events = COR_PRF_MONITOR_THREADS, .on.ThreadCreated = count_thread},
    {0},
};
CC_REGISTER_FAULTS(faults)
