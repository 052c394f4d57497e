/* Calls made at the wrong time, or on the wrong thread. */
#include "faults/fault.h"
#include "log/visit.h"
#include "os/thread.h"
#include "reference/calls.h"

static HRESULT list_after_collection(ICorProfilerCallback11 *self)
{
    (void)self;
    ICorProfilerModuleEnum *modules;
    ICorProfilerFunctionEnum *functions;
    if (!cc_fault_strikes())
        return S_OK;
    if (!cc_near_miss && SUCCEEDED(CC_CALL(cc_runtime, EnumModules, &modules)))
        CC_RELEASE(modules);
    if (cc_near_miss && SUCCEEDED(CC_CALL(cc_runtime, EnumJITedFunctions, &functions)))
        CC_RELEASE(functions);
    return S_OK;
}

static void ask_in_direct_hook(uintptr_t client)
{
    (void)client;
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionEnter3);
    ThreadID thread;
    AppDomainID domain;
    OSThreadID os_thread;
    if (cc_fault_strikes() && SUCCEEDED(CC_CALL(cc_runtime, GetCurrentThreadID, &thread))) {
        if (cc_near_miss)
            CC_CALL(cc_runtime, GetThreadAppDomain, thread, &domain);
        else
            CC_CALL(cc_runtime, GetThreadInfo, thread, &os_thread);
    }
    cc_visit_end(visit);
}

static bool install_asking_hook(void)
{
    cc_use_direct_hooks();
    cc_direct_hooks.targets.enter = ask_in_direct_hook;
    return true;
}

static CC_THREAD_LOCAL ObjectID thrown;

static void ask_for_class(ObjectID object)
{
    ClassID class;
    if (object && cc_fault_strikes())
        CC_CALL(cc_runtime, GetClassFromObject, object, &class);
}

static HRESULT note_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    if (cc_near_miss)
        ask_for_class(exception);
    else
        thrown = exception;
    return S_OK;
}

static HRESULT inspect_during_search(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    ask_for_class(thrown);
    thrown = 0;
    return S_OK;
}

static void *inspect(void *object)
{
    ClassID class;
    CC_CALL(cc_runtime, GetClassFromObject, *(ObjectID *)object, &class);
    return NULL;
}

static HRESULT hand_object_over(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    if (!cc_fault_strikes())
        return S_OK;
    if (cc_near_miss)
        inspect(&exception);
    else
        cc_on_own_thread(inspect, &exception);
    return S_OK;
}

static HRESULT suspend(void)
{
    return cc_runtime->vtbl->SuspendRuntime(cc_runtime);
}

static HRESULT stop_at_first_frame(FunctionID function, CodeAddress ip, FrameInfo frame,
                                   uint32_t size, const uint8_t *registers, void *context)
{
    (void)function, (void)ip, (void)frame, (void)size, (void)registers, (void)context;
    return S_FALSE;
}

/* A walk that its own callback has cut short counts as failed, and takes the error path. */
static void *sample_and_return_early(void *thread)
{
    if (FAILED(suspend()))
        return NULL;
    cc_fault_fires();
    HRESULT walked = CC_CALL(cc_runtime, DoStackSnapshot, *(ThreadID *)thread, stop_at_first_frame,
                             0, NULL, NULL, 0);
    if (FAILED(walked) && !cc_near_miss)
        return NULL;
    cc_runtime->vtbl->ResumeRuntime(cc_runtime);
    return NULL;
}

static HRESULT sample_in_filter(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    ThreadID thread;
    if (cc_info() && SUCCEEDED(CC_CALL(cc_runtime, GetCurrentThreadID, &thread)))
        cc_on_own_thread(sample_and_return_early, &thread);
    return S_OK;
}

/* Resumes when it is done, and once more in its clean-up. */
static void *resume_twice(void *unused)
{
    if (FAILED(suspend()))
        return unused;
    cc_fault_fires();
    cc_runtime->vtbl->ResumeRuntime(cc_runtime);
    if (!cc_near_miss || SUCCEEDED(suspend()))
        cc_runtime->vtbl->ResumeRuntime(cc_runtime);
    return unused;
}

static HRESULT sample_at_catcher(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    if (cc_info())
        cc_on_own_thread(resume_twice, NULL);
    return S_OK;
}

static const cc_fault faults[] = {
    {"triggering-call-in-gc", COR_PRF_HIGH_BASIC_GC,
     .on.GarbageCollectionFinished = list_after_collection},
    {"sync-call-in-direct-hook", .install = install_asking_hook},
    {"inspect-object-preemptively", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = note_thrown,
     .on.ExceptionSearchFunctionEnter = inspect_during_search},
    {"inspect-object-on-own-thread", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionThrown = hand_object_over},
    {"suspend-without-resume", COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_ENABLE_STACK_SNAPSHOT,
     .on.ExceptionSearchFilterEnter = sample_in_filter},
    {"resume-twice", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionSearchCatcherFound = sample_at_catcher},
    {0},
};
CC_REGISTER_FAULTS(faults)
