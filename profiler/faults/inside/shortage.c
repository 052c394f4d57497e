/* Calls for memory, a file or a thread that the profiler expects never to fail. */
#include <stdio.h>
#include <stdlib.h>

#include "faults/fault.h"
#include "os/file.h"
#include "os/plain_thread.h"

static HRESULT keep(ObjectID exception, bool is_tested, bool aborts)
{
    cc_fault_fires();
    ObjectID *volatile record = malloc(sizeof *record);
    if (!record && aborts)
        abort();
    if (record || !is_tested)
        *(volatile ObjectID *)record = exception; // NOLINT(clang-analyzer-core.NullDereference)
    free(record);
    return S_OK;
}

static HRESULT keep_untested(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    return keep(exception, cc_near_miss, false);
}

static HRESULT keep_or_abort(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    return keep(exception, true, !cc_near_miss);
}

static HRESULT write_log(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    cc_fault_fires();
    FILE *log = fopen(CC_NULL_DEVICE, "w");
    if (!log && cc_near_miss)
        return S_OK;
    (void)fputs("thrown\n", log); // NOLINT(clang-analyzer-*): this is the fault
    (void)fclose(log);
    return S_OK;
}

static void *work(void *answer)
{
    static HRESULT result = S_OK;
    return *(void **)answer = &result;
}

static HRESULT ask_worker(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    cc_fault_fires();
    cc_own_thread worker;
    void *result = NULL;
    if (cc_plain_thread_start(&worker, work, &result))
        cc_plain_thread_join(worker);
    else if (cc_near_miss)
        return S_OK;
    return *(volatile HRESULT *)result; // NOLINT(clang-analyzer-core.NullDereference)
}

static const cc_fault faults[] = {
    {"unchecked-malloc", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = keep_untested},
    {"abort-when-memory-is-short", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = keep_or_abort},
    {"unchecked-fopen", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = write_log},
    {"unchecked-thread", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = ask_worker},
    {0},
};
CC_REGISTER_FAULTS(faults)
