#include "log/visit.h"

#include <errno.h>

#include "os/thread.h"
#include "trace/writer.h"

/* A visit may be blocked on a thread that will never run again, and the app must still exit. */
enum {
    LONGEST_WAIT_MILLISECONDS = 2000
};

#define NOT_SHOWN UINT32_MAX

static ICorProfilerInfo12 *_Atomic runtime;
static atomic_bool closed;
static atomic_uint admitted_threads;

static CC_THREAD_LOCAL unsigned depth; /* visits nest when a call of ours causes a callback */
static CC_THREAD_LOCAL bool admitted;

static void admit(void)
{
    if (closed)
        return;
    admitted_threads++;
    admitted = !closed;
    if (!admitted)
        admitted_threads--;
}

cc_visit cc_visit_begin(cc_event_id event)
{
    cc_visit visit = {.saved_errno = errno};
    visit.outer_event = event ? cc_trace_set_in_progress(event) : NOT_SHOWN;
    depth++;
    return visit;
}

void cc_visit_end(cc_visit visit)
{
    if (--depth == 0 && admitted) {
        admitted = false;
        admitted_threads--;
    }
    if (visit.outer_event != NOT_SHOWN)
        cc_trace_set_in_progress(visit.outer_event);
    errno = visit.saved_errno;
}

ICorProfilerInfo12 *cc_info(void)
{
    /* Most visits ask nothing, and so need not touch what all threads share. */
    if (!admitted && depth > 0)
        admit();
    return admitted ? runtime : NULL;
}

void cc_info_open(ICorProfilerInfo12 *info)
{
    runtime = info;
    closed = false;
}

void cc_info_close(void)
{
    closed = true;
    unsigned own = admitted ? 1 : 0;
    for (int waited = 0; admitted_threads > own && waited < LONGEST_WAIT_MILLISECONDS; waited++)
        cc_sleep_milliseconds(1);
}
