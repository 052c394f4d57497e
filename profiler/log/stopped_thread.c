#include "log/stopped_thread.h"

#include "log/events.h"
#include "log/visit.h"
#include "os/thread.h"

/* The runtime stops one thread at a time. */
static CC_THREAD_LOCAL ThreadID stopped;

static bool is_this_thread(ThreadID thread)
{
    ICorProfilerInfo12 *info = cc_info();
    ThreadID own = 0;
    return info && CC_CALL(info, GetCurrentThreadID, &own) == S_OK && own == thread;
}

bool cc_put_off_suspension(ThreadID thread)
{
    if (!CC_THREADS_CAN_BE_STOPPED || stopped != 0 || is_this_thread(thread))
        return false;
    stopped = thread;
    return true;
}

void cc_log_put_off_suspension(void)
{
    if (stopped != 0)
        cc_log_RuntimeThreadSuspended(stopped);
    stopped = 0;
}
