/* libcorcheck_stopwatch.so: times each pause for a collection, from suspend to resume, since the
 * runtime's own figure leaves out the heap walk. It is a notification-only profiler, so it runs
 * beside any other or alone. For each pause it appends to the file CORCHECK_PAUSES a line
 * "START END", in nanoseconds of the monotonic clock. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "minimal/subject.h"
#include "os/thread.h"

static FILE *pauses;
/* 0 unless the suspension is for a collection. The runtime's thread-store lock guards it: both
 * callbacks come under that lock, which RuntimeResumeFinished does not. */
static uint64_t started;

static HRESULT start_watch(ICorProfilerCallback11 *self, COR_PRF_SUSPEND_REASON reason)
{
    (void)self;
    bool collects = reason == COR_PRF_SUSPEND_FOR_GC || reason == COR_PRF_SUSPEND_FOR_GC_PREP;
    started = collects ? cc_nanoseconds() : 0;
    return S_OK;
}

static HRESULT stop_watch(ICorProfilerCallback11 *self)
{
    (void)self;
    int saved_errno = errno;
    if (started != 0) {
        (void)fprintf(pauses, "%" PRIu64 " %" PRIu64 "\n", started, cc_nanoseconds());
        (void)fflush(pauses);
    }
    started = 0;
    errno = saved_errno;
    return S_OK;
}

static HRESULT load_beside_others(ICorProfilerCallback11 *self, BOOL *notification_only)
{
    (void)self;
    *notification_only = true;
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    const char *path = getenv("CORCHECK_PAUSES");
    /* Only the first process: a child that the other profiler starts finds the file there. */
    pauses = path ? fopen(path, "wx") : NULL;
    ICorProfilerInfo *info = pauses ? subject_query(runtime, &IID_ICorProfilerInfo) : NULL;
    if (!info)
        return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
    HRESULT result = CC_CALL(info, SetEventMask, (uint32_t)COR_PRF_MONITOR_SUSPENDS);
    CC_RELEASE(info);
    return result;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.LoadAsNotificationOnly = load_beside_others;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.RuntimeSuspendStarted = start_watch;
    subject->callbacks.RuntimeResumeStarted = stop_watch;
}
