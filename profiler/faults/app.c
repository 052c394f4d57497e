/* Faults that take the app down with them. */
#include "faults/fault.h"
#include "os/thread.h"

/* A look-up that found nothing, and a result used without a test. */
static HRESULT count_through_null(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    static volatile int *volatile counter;
    cc_fault_fires();
    if (cc_near_miss && !counter)
        return E_FAIL;
    return ++*counter; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
}

/* A callback takes a lock, then calls a helper that takes it again. */
static HRESULT lock_twice(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self, (void)module;
    static cc_lock module_list = CC_LOCK_INITIALIZER;
    cc_fault_fires();
    cc_lock_take(&module_list);
    if (cc_near_miss)
        cc_lock_drop(&module_list);
    cc_lock_take(&module_list);
    cc_lock_drop(&module_list);
    return S_OK;
}

static cc_lock cache_lock = CC_LOCK_INITIALIZER;

static void *request_with_cache(void *unused)
{
    cc_lock_take(&cache_lock);
    cc_lock_drop(&cache_lock);
    return unused;
}

static HRESULT wait_for_worker(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    cc_fault_fires();
    cc_lock_take(&cache_lock);
    if (cc_near_miss)
        cc_lock_drop(&cache_lock);
    cc_on_own_thread(request_with_cache, NULL);
    if (!cc_near_miss)
        cc_lock_drop(&cache_lock);
    return S_OK;
}

static const cc_fault faults[] = {
    {"crash-in-callback", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = count_through_null},
    {"hang-in-callback", .on.ModuleUnloadStarted = lock_twice},
    {"wait-for-worker-with-lock", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionThrown = wait_for_worker},
    {0},
};
CC_REGISTER_FAULTS(faults)
