/* A callback that would overflow a small thread's stack. */
#include <stdio.h>

#include "faults/fault.h"

enum {
    LARGE = 512 << 10,
    MODEST = 48 << 10
};

static volatile size_t longest_line;

/* It touches only the buffer's first bytes, and makes no request. */
__attribute__((noinline)) static void format_line(ModuleID module, size_t room)
{
    char line[room];
    longest_line = (size_t)snprintf(line, room, "module %p", (void *)module);
}

static HRESULT log_module(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)status;
    if (cc_fault_strikes())
        format_line(module, cc_near_miss ? MODEST : LARGE);
    return S_OK;
}

static const cc_fault faults[] = {
    {"large-buffer-on-stack", .events = COR_PRF_MONITOR_MODULE_LOADS,
     .on.ModuleLoadFinished = log_module},
    {0},
};
CC_REGISTER_FAULTS(faults)
