/* Faults that take the app down with them. */
#include "faults/fault.h"
#include "os/thread.h"
#include "reference/callbacks.h"

/* A look-up that found nothing, and a result used without a test. */
static HRESULT count_through_null(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    static volatile int *volatile counter;
    cc_fault_fires();
    return ++*counter; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
}

static bool install_crash(void)
{
    cc_handlers.ExceptionThrown = count_through_null;
    return true;
}

/* A callback takes a lock, then calls a helper that takes it again. */
static HRESULT lock_twice(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self, (void)module;
    static cc_lock module_list = CC_LOCK_INITIALIZER;
    cc_fault_fires();
    cc_lock_take(&module_list);
    cc_lock_take(&module_list);
    return S_OK;
}

static bool install_hang(void)
{
    cc_handlers.ModuleUnloadStarted = lock_twice;
    return true;
}

const cc_fault cc_app_faults[] = {
    {"crash-in-callback", install_crash},
    {"hang-in-callback", install_hang},
    {0},
};
