/* Code that overflows a small thread's stack, or would. */
#include <pthread.h>
#include <stdio.h>

#include "faults/fault.h"

enum {
    LARGE = 512 << 10,
    MODEST = 48 << 10,
    ROOMY_STACK = 1 << 20,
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

static void *log_on_worker(void *module)
{
    format_line((ModuleID)module, LARGE);
    return NULL;
}

static HRESULT have_module_logged(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)status;
    if (!cc_fault_strikes())
        return S_OK;
    pthread_attr_t roomy;
    pthread_attr_init(&roomy);
    pthread_attr_setstacksize(&roomy, ROOMY_STACK);
    pthread_t worker;
    if (pthread_create(&worker, cc_near_miss ? &roomy : NULL, log_on_worker, (void *)module) == 0)
        pthread_join(worker, NULL);
    pthread_attr_destroy(&roomy);
    return S_OK;
}

static const cc_fault faults[] = {
    {"large-buffer-on-stack", .events = COR_PRF_MONITOR_MODULE_LOADS,
     .on.ModuleLoadFinished = log_module},
    {"worker-outgrows-musls-default", .events = COR_PRF_MONITOR_MODULE_LOADS,
     .on.ModuleLoadFinished = have_module_logged},
    {0},
};
CC_REGISTER_FAULTS(faults)
