/* Calls that succeed unless they come a moment too soon or too late. */
#include <stdatomic.h>
#include <stdlib.h>

#include "faults/fault.h"
#include "log/modules.h"
#include "os/plain_thread.h"
#include "reference/attach.h"

enum {
    /* Longer than any stall of a `delay` plan. */
    SURELY_ENOUGH_MILLISECONDS = 1000
};

#define SUSPENSION_IN_PROGRESS ((HRESULT)0x80131388)

static cc_own_thread worker;
static atomic_bool has_worker, is_done, may_end;

static void start_worker(void *(*work)(void *))
{
    cc_fault_fires();
    has_worker = cc_plain_thread_start(&worker, work, NULL);
    if (!has_worker)
        is_done = true;
}

static void join_worker(void)
{
    may_end = true;
    if (atomic_exchange(&has_worker, false))
        cc_plain_thread_join(worker);
}

static void wait_at_most(unsigned milliseconds, const atomic_bool *awaited)
{
    uint64_t end = cc_nanoseconds() + milliseconds * UINT64_C(1000000);
    while (!*awaited && cc_nanoseconds() < end)
        cc_sleep_milliseconds(1);
}

static void *sample_after_wait(void *unused)
{
    static atomic_uint samples;
    atomic_uint *volatile round = NULL; /* begins with a suspension */
    wait_at_most(SURELY_ENOUGH_MILLISECONDS * cc_fault_slowdown(), &may_end);
    for (;; cc_sleep_milliseconds(1)) {
        HRESULT result = cc_runtime->vtbl->SuspendRuntime(cc_runtime);
        round = SUCCEEDED(result) ? &samples : NULL;
        if (cc_near_miss ? SUCCEEDED(result) : result != SUSPENSION_IN_PROGRESS)
            break;
    }
    ++*round; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
    cc_runtime->vtbl->ResumeRuntime(cc_runtime);
    return unused;
}

static HRESULT start_sampler(void)
{
    start_worker(sample_after_wait);
    return S_OK;
}

/* The app would otherwise be over before the sample. */
static HRESULT await_sample(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    const cc_module *loaded = SUCCEEDED(status) ? cc_module_of(module) : NULL;
    if (loaded && loaded->app)
        join_worker();
    return S_OK;
}

static void *count_by_runtime(void *unused)
{
    static atomic_uint reports;
    static atomic_uint *const volatile by_kind[] = {NULL, &reports, &reports};
    uint32_t kind = 0;
    HRESULT result = CC_CALL(cc_runtime, GetRuntimeInformation, NULL, &kind, NULL, NULL, NULL, NULL,
                             0, NULL, NULL);
    if (!cc_near_miss || SUCCEEDED(result))
        ++*by_kind[kind]; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
    is_done = true;
    while (!may_end)
        cc_sleep_milliseconds(1);
    return unused;
}

static HRESULT hand_to_worker(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    static atomic_bool has_begun;
    if (atomic_exchange(&has_begun, true))
        return S_OK;
    start_worker(count_by_runtime);
    wait_at_most(SURELY_ENOUGH_MILLISECONDS, &is_done);
    return S_OK;
}

static HRESULT join_and_leave(ICorProfilerCallback11 *self)
{
    join_worker();
    return cc_detach_succeeded(self);
}

static HRESULT add_up_ranges(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    typedef COR_PRF_GC_GENERATION_RANGE range;
    static _Atomic uintptr_t heap_size;
    uint32_t room = 0, count = 0;
    if (!cc_fault_strikes() || FAILED(CC_CALL(cc_runtime, GetGenerationBounds, 0, &room, NULL)))
        return S_OK;
    range *ranges = calloc(room, sizeof *ranges);
    /* With a null at its end, so that the damage is the same in every run. */
    const range *volatile *sorted = calloc(room + 1, sizeof(const range *));
    if (ranges && sorted &&
        SUCCEEDED(CC_CALL(cc_runtime, GetGenerationBounds, room, &count, ranges))) {
        for (uint32_t i = 0; i < room; i++)
            sorted[i] = &ranges[i];
        for (uint32_t i = 0; i < count && (!cc_near_miss || i < room); i++)
            heap_size += sorted[i]->length; // NOLINT(clang-analyzer-core.NullDereference)
    }
    free((void *)sorted);
    free(ranges);
    return S_OK;
}

static const cc_fault faults[] = {
    {"sample-before-start", COR_PRF_MONITOR_MODULE_LOADS, .finish = start_sampler,
     .on.ModuleLoadFinished = await_sample},
    {"worker-races-detach", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = hand_to_worker,
     .on.ProfilerDetachSucceeded = join_and_leave},
    {"count-outgrows-array", COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_HIGH_BASIC_GC,
     .on.ExceptionThrown = add_up_ranges},
    {0},
};
CC_REGISTER_FAULTS(faults)
