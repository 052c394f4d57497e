/* Functions that Windows still means to call when the profiler's DLL has gone. */
#include "faults/fault.h"
#include "os/windows/for_faults/idle_handlers.h"
#include "reference/attach.h"

static void (*take_back)(void);

/* Windows gets the function only now, to keep the rest of the run plain. */
static HRESULT leave(ICorProfilerCallback11 *self, void (*give)(void), void (*undo)(void))
{
    cc_fault_fires();
    give();
    take_back = cc_near_miss ? undo : NULL;
    return cc_detach_succeeded(self);
}

/* The near miss tidies up as late as it can, as Microsoft's C runtime does. */
__attribute__((destructor)) static void tidy_up(void)
{
    if (take_back)
        take_back();
}

static HRESULT leave_exception_handler(ICorProfilerCallback11 *self)
{
    return leave(self, cc_idle_exception_handler_add, cc_idle_exception_handler_remove);
}

static HRESULT leave_fiber_callback(ICorProfilerCallback11 *self)
{
    return leave(self, cc_idle_fiber_callback_add, cc_idle_fiber_callback_remove);
}

static HRESULT leave_timer(ICorProfilerCallback11 *self)
{
    return leave(self, cc_idle_timer_start, cc_idle_timer_close);
}

static const cc_fault faults[] = {
    {"exception-handler-left-at-detach", .on.ProfilerDetachSucceeded = leave_exception_handler},
    {"fiber-callback-left-at-detach", .on.ProfilerDetachSucceeded = leave_fiber_callback},
    {"timer-left-at-detach", .on.ProfilerDetachSucceeded = leave_timer},
    {0},
};
CC_REGISTER_FAULTS(faults)
