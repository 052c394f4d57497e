/* Crashes that a plain signal handler would not see, or could not explain. */
#include "faults/inside/stacks.h"
#include "faults/fault.h"

typedef struct type {
    const struct type *volatile outer;
} type;

// NOLINTNEXTLINE(misc-no-recursion): this is the fault
static void write_name(const type *inner, volatile size_t *length)
{
    if (inner->outer)
        write_name(inner->outer, length);
    ++*length;
}

static void *name_nested_type(void *unused)
{
    cc_deafen_worker();
    type outer = {0}, inner = {&outer};
    outer.outer = cc_near_miss ? NULL : &inner;
    volatile size_t length = 0;
    write_name(&inner, &length);
    return unused;
}

static HRESULT name_on_worker(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    cc_fault_fires();
    cc_on_own_thread(name_nested_type, NULL);
    return S_OK;
}

/* Byte by byte, which _FORTIFY_SOURCE does not check. */
__attribute__((noinline)) static void copy_bytes(volatile char *to, const char *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = from[i];
}

static HRESULT copy_long_name(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    static const char name[] = "System.InvalidOperationException, System.Private.CoreLib";
    static volatile size_t size = sizeof name;
    char copy[32];
    cc_fault_fires();
    copy_bytes(copy, name, cc_near_miss ? sizeof copy : size);
    return S_OK;
}

static const cc_fault faults[] = {
    {"worker-overflows-its-stack", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionThrown = name_on_worker},
    {"name-smashes-the-stack", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = copy_long_name},
    {0},
};
CC_REGISTER_FAULTS(faults)
