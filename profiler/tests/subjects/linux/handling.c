/* Handles signals in the way that HANDLING names. */
#include "handling/handling.h"

#include <stdio.h>
#include <stdlib.h>

ICorProfilerInfo13 *info;

static bool is_told(const char *way)
{
    const char *told = getenv("HANDLING");
    return told && strcmp(told, way) == 0;
}

void holds(bool condition, const char *text)
{
    if (!condition)
        printf("broken: %s\n", text);
    (void)fflush(stdout);
}

struct sigaction install(int number, handler *function, int flags)
{
    struct sigaction action = {.sa_sigaction = function, .sa_flags = SA_SIGINFO | flags}, earlier;
    sigaction(number, &action, &earlier);
    return earlier;
}

/* The runtime installs some of its handlers late, in a native call. */
static HRESULT calling_out(ICorProfilerCallback11 *self, FunctionID function,
                           COR_PRF_TRANSITION_REASON reason)
{
    (void)self, (void)function, (void)reason;
    chain_runtimes_signals(is_told("chained"));
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = subject_query(runtime, &IID_ICorProfilerInfo13);
    COR_PRF_MONITOR mask = COR_PRF_MONITOR_CODE_TRANSITIONS;
    if (is_told("legal"))
        do_legal_things();
    if (is_told("unsafe"))
        do_unsafe_things();
    if (is_told("stress")) {
        mask = COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_MONITOR_CLASS_LOADS |
               COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_THREADS | COR_PRF_MONITOR_EXCEPTIONS;
        start_stress();
    }
    return is_told("legal") || is_told("unsafe") ? S_OK
                                                 : CC_CALL(info, SetEventMask, (uint32_t)mask);
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    if (is_told("stress"))
        stop_stress();
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.Shutdown = shut_down;
    subject->callbacks.ManagedToUnmanagedTransition = calling_out;
}
