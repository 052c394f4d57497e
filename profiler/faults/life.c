/* Work that goes on after the profiler's life has ended, and an exception that leaves it. */
#include <stdlib.h>

#include "faults/fault.h"
#include "faults/throw.h"
#include "os/plain_thread.h"

static cc_own_thread worker;
static CC_THREAD_LOCAL bool is_worker;

/* Whoever sees that the worker has paused knows that it is inside the C library, so unloading this
 * one cannot crash it by chance. */
static cc_monitor state = CC_MONITOR_INITIALIZER;
static bool worker_has_paused, worker_may_go_on;

/* Sets `news`, then waits for `awaited`. Either may be null. */
static void exchange(bool *news, const bool *awaited)
{
    cc_lock_take(&state.lock);
    if (news)
        *news = true;
    cc_monitor_wake_all(&state);
    while (awaited && !*awaited)
        cc_monitor_wait(&state);
    cc_lock_drop(&state.lock);
}

static void pause_worker(void)
{
    exchange(&worker_has_paused, &worker_may_go_on);
}

/* Returns once `work` has paused. */
static bool start_worker(void *(*work)(void *))
{
    if (!cc_plain_thread_start(&worker, work, NULL))
        return false;
    exchange(NULL, &worker_has_paused);
    return true;
}

static void join_worker(void)
{
    exchange(&worker_may_go_on, NULL);
    cc_plain_thread_join(worker);
}

static void report_mask(void)
{
    uint32_t low, high;
    CC_CALL(cc_runtime, GetEventMask2, &low, &high);
}

/* As a static object's destructor would. */
static HRESULT report_at_exit(ICorProfilerCallback11 *self)
{
    cc_fault_fires();
    if (cc_near_miss || atexit(report_mask) != 0)
        report_mask();
    return cc_reference_shutdown(self);
}

static ThreadID known_thread;

static void report_thread(void)
{
    uint32_t os_thread;
    CC_CALL(cc_runtime, GetThreadInfo, known_thread, &os_thread);
}

static HRESULT report_thread_at_exit(ICorProfilerCallback11 *self)
{
    if (SUCCEEDED(CC_CALL(cc_runtime, GetCurrentThreadID, &known_thread))) {
        cc_fault_fires();
        if (cc_near_miss || atexit(report_thread) != 0)
            report_thread();
    }
    return cc_reference_shutdown(self);
}

/* The runtime answers with RuntimeResumeFinished, on this thread. */
static void *take_last_sample(void *unused)
{
    is_worker = true;
    if (SUCCEEDED(cc_runtime->vtbl->SuspendRuntime(cc_runtime)))
        cc_runtime->vtbl->ResumeRuntime(cc_runtime);
    exchange(&worker_has_paused, NULL); /* Shutdown must go on even if no callback came */
    return unused;
}

/* The pause stands for a thread that loses the processor, and makes the race certain. */
static HRESULT report_slowly(ICorProfilerCallback11 *self)
{
    (void)self;
    if (is_worker) {
        pause_worker();
        cc_fault_fires();
        report_mask();
    }
    return S_OK;
}

static HRESULT shut_down_during_callback(ICorProfilerCallback11 *self)
{
    if (!start_worker(take_last_sample))
        return cc_reference_shutdown(self);
    if (cc_near_miss || !cc_at_program_exit(join_worker))
        join_worker();
    /* The reference's Shutdown is left out of the fault, since it waits for other callbacks. */
    return cc_near_miss ? cc_reference_shutdown(self) : S_OK;
}

static void *wait_for_work(void *unused)
{
    pause_worker();
    return unused;
}

static HRESULT fail_with_worker_running(void)
{
    if (start_worker(wait_for_work)) {
        cc_fault_fires();
        if (cc_near_miss)
            join_worker();
    }
    return E_FAIL;
}

static HRESULT throw_in_callback(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                                 BOOL safe_to_block)
{
    (void)self, (void)function, (void)status, (void)safe_to_block;
    cc_fault_fires();
    cc_look_up_missing_entry(cc_near_miss);
    return S_OK;
}

static const cc_fault faults[] = {
    {"call-from-exit-handler", .on.Shutdown = report_at_exit},
    {"thread-query-at-exit", .on.Shutdown = report_thread_at_exit},
    {"callback-outlasts-shutdown", COR_PRF_MONITOR_SUSPENDS,
     .on.Shutdown = shut_down_during_callback, .on.RuntimeResumeFinished = report_slowly},
    {"thread-left-at-unload", .begin = fail_with_worker_running},
    {"throw-from-callback", COR_PRF_MONITOR_JIT_COMPILATION,
     .on.JITCompilationFinished = throw_in_callback},
    {0},
};
CC_REGISTER_FAULTS(faults)
