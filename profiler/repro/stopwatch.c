/* libcorcheck_stopwatch.so: times what the runtime does. It is a notification-only profiler, so it
 * runs beside any other or alone. Its presence makes the runtime search 32 more slots at each of
 * the other's callbacks. Its notes:
 *   watching   its callbacks have begun to come
 *   pause      the start and end of a collection's pause, from suspend to resume; the runtime's own
 *              figure leaves out the heap walk
 *   jit        the start and end of a method's compilation
 *   main       when the runtime turned to the program's Main */
#include "api/gc_callbacks.h"
#include "minimal/subject.h"
#include "os/thread.h"
#include "repro/entry_point.h"
#include "repro/notes.h"

static ICorProfilerInfo3 *info;
static atomic_bool is_called, has_seen_main;
/* 0 unless the suspension is for a collection. The runtime's thread-store lock guards it: both
 * callbacks come under that lock, which RuntimeResumeFinished does not. */
static uint64_t pause_began;
/* A compilation can run a class constructor, and so another compilation. */
static _Thread_local unsigned compiling;
static _Thread_local uint64_t compilation_began;

static HRESULT begin_pause(ICorProfilerCallback11 *self, COR_PRF_SUSPEND_REASON reason)
{
    (void)self;
    bool collects = reason == COR_PRF_SUSPEND_FOR_GC || reason == COR_PRF_SUSPEND_FOR_GC_PREP;
    pause_began = collects ? cc_nanoseconds() : 0;
    return S_OK;
}

static HRESULT end_pause(ICorProfilerCallback11 *self)
{
    (void)self;
    if (pause_began != 0)
        notes_add("pause", pause_began, cc_nanoseconds());
    pause_began = 0;
    return S_OK;
}

static HRESULT look_for_main(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self;
    if (!is_called && !atomic_exchange(&is_called, true))
        notes_add("watching", 0, 0);
    if (!has_seen_main && is_entry_point(info, function) && !atomic_exchange(&has_seen_main, true))
        notes_add("main", cc_nanoseconds(), 0);
    return S_OK;
}

static HRESULT begin_stub(void)
{
    if (compiling++ == 0)
        compilation_began = cc_nanoseconds();
    return S_OK;
}

static HRESULT begin_method(ICorProfilerCallback11 *self, FunctionID function)
{
    look_for_main(self, function);
    return begin_stub();
}

static HRESULT end_compilation(void)
{
    if (compiling > 0 && --compiling == 0)
        notes_add("jit", compilation_began, cc_nanoseconds());
    return S_OK;
}

static HRESULT load_beside_others(ICorProfilerCallback11 *self, BOOL *notification_only)
{
    (void)self;
    *notification_only = true;
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = notes_open() ? subject_query(runtime, &IID_ICorProfilerInfo3) : NULL;
    if (!info)
        return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
    COR_PRF_MONITOR mask =
        COR_PRF_MONITOR_SUSPENDS | COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_MONITOR_CACHE_SEARCHES;
    return CC_CALL(info, SetEventMask, (uint32_t)mask);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.LoadAsNotificationOnly = load_beside_others;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.RuntimeSuspendStarted = begin_pause;
    subject->callbacks.RuntimeResumeStarted = end_pause;
    CC_SET_CALLBACK(subject->callbacks, JITCachedFunctionSearchStarted, look_for_main);
    CC_SET_CALLBACK(subject->callbacks, JITCompilationStarted, begin_method);
    CC_SET_CALLBACK(subject->callbacks, JITCompilationFinished, end_compilation);
    CC_SET_CALLBACK(subject->callbacks, DynamicMethodJITCompilationStarted, begin_stub);
    CC_SET_CALLBACK(subject->callbacks, DynamicMethodJITCompilationFinished, end_compilation);
}
