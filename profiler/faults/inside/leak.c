/* Things that are kept for what has died. */
#include <stdatomic.h>
#include <stdlib.h>

#include "faults/fault.h"
#include "os/libc.h"
#include "os/plain_resources.h"
#include "os/plain_thread.h"
#include "reference/attach.h"

enum {
    CACHED = 256,
    RECORD_SIZE = 48,
    BUFFER_SIZE = 4 << 20
};

static HRESULT record_exception(ICorProfilerCallback11 *self, ObjectID object)
{
    static void *_Atomic latest[CACHED];
    static atomic_uint thrown;
    (void)self, (void)object;
    cc_fault_fires();
    void *evicted = atomic_exchange(&latest[thrown++ % CACHED], malloc(RECORD_SIZE));
    if (cc_near_miss)
        free(evicted);
    return S_OK;
}

/* ThreadAssignedToOSThread and ThreadDestroyed come on the thread itself. */
static CC_THREAD_LOCAL struct {
    bool is_known;
    cc_file statistics;
    void *timer;
    void *samples;
} own;

static HRESULT open_statistics(ICorProfilerCallback11 *self, ThreadID thread, OSThreadID os_thread)
{
    (void)self, (void)thread;
    cc_fault_fires();
    if (!own.is_known && os_thread == cc_thread_id()) {
        own.statistics = cc_plain_open_own_thread();
        own.is_known = own.statistics >= 0;
    }
    return S_OK;
}

static HRESULT close_statistics(ICorProfilerCallback11 *self, ThreadID thread)
{
    (void)self, (void)thread;
    if (own.is_known && cc_near_miss)
        cc_plain_close(own.statistics);
    own.is_known = false;
    return S_OK;
}

static HRESULT create_timer(ICorProfilerCallback11 *self, ThreadID thread, OSThreadID os_thread)
{
    (void)self, (void)thread;
    cc_fault_fires();
    if (!own.is_known && os_thread == cc_thread_id())
        own.is_known = cc_plain_timer_create(&own.timer);
    return S_OK;
}

static HRESULT stop_timer(ICorProfilerCallback11 *self, ThreadID thread)
{
    (void)self, (void)thread;
    if (own.is_known && cc_near_miss)
        cc_plain_timer_delete(own.timer);
    else if (own.is_known)
        cc_plain_timer_stop(own.timer);
    own.is_known = false;
    return S_OK;
}

static HRESULT map_samples(ICorProfilerCallback11 *self, ThreadID thread, OSThreadID os_thread)
{
    (void)self, (void)thread;
    cc_fault_fires();
    if (!own.is_known && os_thread == cc_thread_id()) {
        own.samples = cc_plain_reserve((size_t)BUFFER_SIZE * 8);
        own.is_known = own.samples;
    }
    return S_OK;
}

static HRESULT unmap_samples(ICorProfilerCallback11 *self, ThreadID thread)
{
    (void)self, (void)thread;
    if (own.is_known && cc_near_miss)
        cc_plain_release(own.samples, (size_t)BUFFER_SIZE * 8);
    else if (own.is_known)
        cc_plain_release_start(own.samples, BUFFER_SIZE);
    own.is_known = false;
    return S_OK;
}

static void *send_report(void *unused)
{
    return unused;
}

static HRESULT report_on_new_thread(ICorProfilerCallback11 *self)
{
    (void)self;
    cc_fault_fires();
    cc_own_thread sender;
    if (cc_plain_thread_start(&sender, send_report, NULL) && cc_near_miss)
        cc_plain_thread_release(sender);
    return S_OK;
}

static cc_file log_file = CC_NO_FILE;

static HRESULT open_log(void)
{
    log_file = cc_plain_open_null_device();
    cc_fault_fires();
    return S_OK;
}

static void close_log(void)
{
    if (cc_near_miss && log_file >= 0)
        cc_plain_close(log_file);
    log_file = CC_NO_FILE;
}

__attribute__((destructor)) static void close_log_at_unload(void)
{
    close_log();
}

static HRESULT close_log_unless_unloading(ICorProfilerCallback11 *self)
{
    if (!CC_LIBRARIES_UNLOAD)
        close_log();
    return cc_detach_succeeded(self);
}

static const cc_fault faults[] = {
    {"record-outlives-exception", .on.ExceptionThrown = record_exception},
    {"descriptor-outlives-thread", .on.ThreadAssignedToOSThread = open_statistics,
     .on.ThreadDestroyed = close_statistics},
    {"timer-outlives-thread", .on.ThreadAssignedToOSThread = create_timer,
     .on.ThreadDestroyed = stop_timer},
    {"mapping-outlives-thread", .on.ThreadAssignedToOSThread = map_samples,
     .on.ThreadDestroyed = unmap_samples},
    {"thread-never-joined", .on.GarbageCollectionFinished = report_on_new_thread},
    {"descriptor-outlives-attach", .finish = open_log,
     .on.ProfilerDetachSucceeded = close_log_unless_unloading},
    {0},
};
CC_REGISTER_FAULTS(faults)
