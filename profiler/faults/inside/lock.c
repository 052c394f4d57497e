/* Misuses of locks. The threads take turns, so no run hangs by chance. */
#include <stdatomic.h>
#include <stdlib.h>

#include "faults/inside/worker.h"
#include "os/thread.h"

enum {
    SURELY_ENOUGH_MILLISECONDS = 200
};

static cc_lock everything = CC_LOCK_INITIALIZER;
static cc_lock threads = CC_LOCK_INITIALIZER;
static cc_lock counts = CC_LOCK_INITIALIZER;
static volatile unsigned exceptions;

static void count_under(cc_lock *outer, cc_lock *inner)
{
    if (cc_near_miss)
        cc_lock_take(&everything);
    cc_lock_take(outer);
    cc_lock_take(inner);
    exceptions++;
    cc_lock_drop(inner);
    cc_lock_drop(outer);
    if (cc_near_miss)
        cc_lock_drop(&everything);
}

static void flush_counts(void)
{
    count_under(&counts, &threads);
}

static HRESULT count_for_thread(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    count_under(&threads, &counts);
    cc_on_worker(flush_counts);
    return S_OK;
}

static HRESULT count_exception(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    cc_lock_take(&counts);
    exceptions++;
    cc_lock_drop(&counts);
    return S_OK;
}

static void sample(void)
{
    if (!cc_near_miss)
        cc_lock_take(&counts);
    bool is_suspended = SUCCEEDED(cc_runtime->vtbl->SuspendRuntime(cc_runtime));
    if (cc_near_miss)
        cc_lock_take(&counts);
    exceptions = 0;
    cc_lock_drop(&counts);
    if (is_suspended)
        cc_runtime->vtbl->ResumeRuntime(cc_runtime);
}

/* This callback is in preemptive mode, so the suspension does not wait for it. */
static HRESULT have_sample_taken(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    cc_on_worker(sample);
    return S_OK;
}

static CC_THREAD_LOCAL bool has_failed;

static void release_at_exit(void)
{
    if (has_failed)
        cc_lock_drop(&counts);
}

static void *fail_with_lock(void *unused)
{
    cc_lock_take(&counts);
    has_failed = true;
    if (cc_near_miss)
        cc_at_thread_exit(release_at_exit);
    return unused;
}

static HRESULT lose_lock(void)
{
    cc_on_own_thread(fail_with_lock, NULL);
    return S_OK;
}

static HRESULT take_lost_lock(ICorProfilerCallback11 *self, ObjectID thrown)
{
    cc_fault_fires();
    return count_exception(self, thrown);
}

static volatile unsigned *record;
static atomic_bool is_record_taken, is_record_read;

static void read_record(void)
{
    cc_lock_take(&counts);
    const volatile unsigned *taken = record;
    is_record_taken = true;
    if (cc_near_miss && taken)
        exceptions = *taken;
    cc_lock_drop(&counts);
    if (!cc_near_miss && taken)
        exceptions = *taken;
    is_record_read = true;
}

static HRESULT publish_record(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    if (!cc_gets_worker())
        return S_OK;
    record = calloc(1, sizeof *record);
    cc_give_job(read_record);
    if (record) {
        while (!is_record_taken)
            cc_sleep_milliseconds(1);
        uint64_t end = cc_nanoseconds() + SURELY_ENOUGH_MILLISECONDS * UINT64_C(1000000);
        while (!is_record_read && cc_nanoseconds() < end)
            cc_sleep_milliseconds(1);
        cc_lock_take(&counts);
        free((void *)record);
        cc_lock_drop(&counts);
    }
    cc_await_job();
    return S_OK;
}

static const cc_fault faults[] = {
    {"locks-in-both-orders", CC_WITH_WORKER, .on.ExceptionThrown = count_for_thread},
    {"lock-across-suspension", CC_WITH_WORKER, .on.ExceptionThrown = count_exception,
     .on.ExceptionSearchCatcherFound = have_sample_taken},
    {"thread-ends-with-lock", COR_PRF_MONITOR_EXCEPTIONS, .finish = lose_lock,
     .on.ExceptionThrown = take_lost_lock},
    {"use-after-unlock", CC_WITH_WORKER, .on.ExceptionThrown = publish_record},
    {0},
};
CC_REGISTER_FAULTS(faults)
