/* Structured exceptions that leave the profiler. Windows or the runtime may hide one. */
#include <stdatomic.h>

#include "faults/fault.h"
#include "faults/inside/stacks.h"
#include "os/windows/for_faults/catching.h"

#define NAME_NOT_FOUND 0xE0000001U

static bool has_cache;

/* The stack protector, which ends the process as MSVC's /GS does. */
const uintptr_t cc_canary __asm__("__stack_chk_guard") = 0x2B992DDFA232;
void cc_canary_is_damaged(void) __asm__("__stack_chk_fail");

void cc_canary_is_damaged(void)
{
    __asm__("mov $2, %%ecx; int $0x29" ::: "rcx");
}

void cc_deafen_worker(void)
{
}

static void look_up_name(void)
{
    cc_raise_exception(NAME_NOT_FOUND);
}

static void flush_cache(void)
{
    static volatile int *volatile cache;
    *cache = 0; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
}

static void run(void (*work)(void))
{
    if (cc_near_miss)
        cc_catch_exceptions(work);
    else
        work();
}

static HRESULT raise_in_callback(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    static atomic_bool has_raised; /* the SEHException is thrown too */
    cc_fault_fires();
    if (!atomic_exchange(&has_raised, true))
        run(look_up_name);
    return S_OK;
}

static HRESULT flush_at_shutdown(ICorProfilerCallback11 *self)
{
    cc_fault_fires();
    HRESULT result = cc_reference_shutdown(self);
    run(flush_cache);
    return result;
}

static HRESULT make_cache(void)
{
    cc_fault_fires();
    has_cache = true;
    return S_OK;
}

__attribute__((destructor)) static void flush_at_unload(void)
{
    if (has_cache)
        run(flush_cache);
}

static const cc_fault faults[] = {
    {"raise-from-callback", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = raise_in_callback},
    {"crash-hidden-by-shutdown", .on.Shutdown = flush_at_shutdown},
    {"crash-hidden-by-loader", .finish = make_cache},
    {0},
};
CC_REGISTER_FAULTS(faults)
