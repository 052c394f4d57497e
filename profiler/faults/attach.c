/* Mistakes in attaching, in detaching and in being notification-only. */
#include "reference/attach.h"
#include "faults/fault.h"
#include "log/catch_up.h"
#include "os/loader.h"
#include "os/plain_thread.h"
#include "reference/callbacks.h"
#include "reference/com.h"
#include "reference/settings.h"

/* A thread that waits here is inside the C library, so unloading this one cannot crash it. */
static cc_monitor monitor = CC_MONITOR_INITIALIZER;
static bool has_paused, may_go_on;
static cc_own_thread worker;
static _Atomic uint32_t worker_id;

static void pause_here(void)
{
    cc_lock_take(&monitor.lock);
    has_paused = true;
    cc_monitor_wake_all(&monitor);
    while (!may_go_on)
        cc_monitor_wait(&monitor);
    cc_lock_drop(&monitor.lock);
}

static void await_pause(void)
{
    cc_lock_take(&monitor.lock);
    while (!has_paused)
        cc_monitor_wait(&monitor);
    cc_lock_drop(&monitor.lock);
}

static void end_pause(void)
{
    cc_lock_take(&monitor.lock);
    may_go_on = true;
    cc_monitor_wake_all(&monitor);
    cc_lock_drop(&monitor.lock);
}

static HRESULT refuse_attach(void)
{
    cc_fault_fires();
    return cc_near_miss ? S_FALSE : E_NOTIMPL;
}

static HRESULT watch_allocations(void)
{
    uint32_t low, high;
    cc_fault_fires();
    CC_CALL(cc_runtime, GetEventMask2, &low, &high);
    if (cc_near_miss)
        high |= (uint32_t)(COR_PRF_HIGH_MONITOR_LARGEOBJECT_ALLOCATED >> 32);
    else
        low |= COR_PRF_ENABLE_OBJECT_ALLOCATED | COR_PRF_MONITOR_OBJECT_ALLOCATED;
    CC_CALL(cc_runtime, SetEventMask2, low, high);
    return S_OK;
}

static HRESULT watch_collections_cheaply(void)
{
    uint32_t low, high;
    cc_fault_fires();
    CC_CALL(cc_runtime, GetEventMask2, &low, &high);
    if (!cc_near_miss)
        high |= (uint32_t)(COR_PRF_HIGH_MONITOR_GC_SKIP_ALLOCATED_BY_CLASS_STATISTIC >> 32);
    CC_CALL(cc_runtime, SetEventMask2, low | COR_PRF_MONITOR_GC, high);
    return S_OK;
}

static HRESULT keep_rejit_in_reserve(void)
{
    cc_fault_fires();
    cc_settings.mask |= cc_near_miss ? COR_PRF_ENABLE_STACK_SNAPSHOT : COR_PRF_ENABLE_REJIT;
    return S_OK;
}

static void *wait_for_work(void *unused)
{
    pause_here();
    return unused;
}

static HRESULT start_worker(void)
{
    cc_fault_fires();
    if (!cc_plain_thread_start(&worker, wait_for_work, NULL))
        return E_FAIL;
    await_pause();
    return S_OK;
}

static HRESULT leave_worker(ICorProfilerCallback11 *self)
{
    if (cc_near_miss) {
        end_pause();
        cc_plain_thread_join(worker);
    }
    return cc_detach_succeeded(self);
}

/* The runtime answers with RuntimeResumeFinished, on this thread. */
static void *take_sample(void *unused)
{
    worker_id = cc_thread_id();
    while (FAILED(cc_runtime->vtbl->SuspendRuntime(cc_runtime)))
        cc_sleep_milliseconds(1);
    cc_runtime->vtbl->ResumeRuntime(cc_runtime);
    return unused;
}

static HRESULT start_sampling(ICorProfilerCallback11 *self)
{
    cc_attach_completed(self);
    cc_fault_fires();
    if (cc_plain_thread_start(&worker, take_sample, NULL))
        await_pause();
    return S_OK;
}

static HRESULT hand_sample_over(ICorProfilerCallback11 *self)
{
    (void)self;
    if (cc_thread_id() == worker_id)
        pause_here();
    return S_OK;
}

/* The runtime waits for this callback, and this waits for the runtime. */
static HRESULT detach_and_wait(ICorProfilerCallback11 *self, ThreadID thread, OSThreadID os_thread)
{
    (void)self, (void)thread;
    if (os_thread == cc_main_thread_id() || atomic_exchange(&worker_id, 1) || !cc_fault_strikes())
        return S_OK;
    corcheck_detach();
    if (!cc_near_miss)
        pause_here();
    return S_OK;
}

static void report_mask(void)
{
    uint32_t low, high;
    CC_CALL(cc_runtime, GetEventMask2, &low, &high);
}

static bool reports_at_unload;

/* As a static object's destructor would. */
__attribute__((destructor)) static void say_goodbye(void)
{
    if (!reports_at_unload)
        return;
    if (!cc_near_miss)
        report_mask();
    CC_RELEASE(cc_runtime);
}

static HRESULT report_at_unload(ICorProfilerCallback11 *self)
{
    cc_fault_fires();
    reports_at_unload = true;
    return cc_detach_succeeded(self);
}

static bool releases_at_exit;

/* As a static smart pointer would. */
__attribute__((destructor)) static void release_info(void)
{
    if (!releases_at_exit)
        return;
    CC_RELEASE(cc_runtime);
    cc_runtime = NULL;
}

static HRESULT leave_release_to_destructor(ICorProfilerCallback11 *self)
{
    cc_fault_fires();
    releases_at_exit = !cc_near_miss;
    if (cc_near_miss)
        CC_RELEASE(cc_runtime);
    return cc_detach_succeeded(self);
}

static HRESULT open_own_library(void)
{
    cc_fault_fires();
    void *library = cc_library_open_at((uintptr_t)open_own_library);
    if (library && cc_near_miss)
        cc_library_close(library);
    return library ? S_OK : E_FAIL;
}

static _Atomic ModuleID plugin;

static HRESULT remember_collectible(ICorProfilerCallback11 *self)
{
    ICorProfilerModuleEnum *modules = NULL;
    ModuleID module;
    uint32_t count;
    if (FAILED(CC_CALL(cc_runtime, EnumModules, &modules)))
        return cc_attach_completed(self);
    while (CC_CALL(modules, Next, 1, &module, &count) == S_OK) {
        COR_PRF_MODULE_FLAGS flags = 0;
        CC_CALL(cc_runtime, GetModuleInfo2, module, NULL, 0, NULL, NULL, NULL, &flags);
        plugin = flags & COR_PRF_MODULE_COLLECTIBLE ? module : plugin;
    }
    CC_RELEASE(modules);
    return cc_attach_completed(self);
}

static HRESULT describe_plugin(ICorProfilerCallback11 *self, AssemblyID assembly, HRESULT status)
{
    (void)self, (void)assembly, (void)status;
    AssemblyID owner;
    if (plugin && cc_fault_strikes() && !cc_near_miss)
        CC_CALL(cc_runtime, GetModuleInfo, plugin, NULL, 0, NULL, NULL, &owner);
    return S_OK;
}

static HRESULT describe_plugin_in_time(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self;
    AssemblyID owner;
    cc_catch_up_before_unload();
    if (module == plugin && cc_fault_strikes())
        CC_CALL(cc_runtime, GetModuleInfo, plugin, NULL, 0, NULL, NULL, &owner);
    return S_OK;
}

static HRESULT only_listen(ICorProfilerCallback11 *self, BOOL *notification_only)
{
    (void)self;
    *notification_only = true;
    return S_OK;
}

static HRESULT create_listener(const GUID *clsid, const GUID *iid, void **object)
{
    cc_handlers.LoadAsNotificationOnly = only_listen;
    return cc_get_class_object(&cc_faults_clsid, clsid, iid, object);
}

static void ignore_call(uintptr_t client)
{
    (void)client;
}

static HRESULT set_hooks_as_listener(void)
{
    cc_fault_fires();
    if (cc_near_miss)
        report_mask();
    else
        CC_CALL(cc_runtime, SetEnterLeaveFunctionHooks, ignore_call, ignore_call, ignore_call);
    return S_OK;
}

static const cc_fault faults[] = {
    {"attach-not-implemented", .begin = refuse_attach},
    {"start-up-flag-after-attach", .finish = watch_allocations},
    {"skip-flag-after-attach", .finish = watch_collections_cheaply},
    {"detach-with-rejit-flag", .begin = keep_rejit_in_reserve},
    {"thread-left-at-detach", .finish = start_worker, .on.ProfilerDetachSucceeded = leave_worker},
    {"callback-left-at-detach", COR_PRF_MONITOR_SUSPENDS,
     .on.ProfilerAttachComplete = start_sampling, .on.RuntimeResumeFinished = hand_sample_over,
     .on.ProfilerDetachSucceeded = leave_worker},
    {"callback-blocks-detach", .on.ThreadAssignedToOSThread = detach_and_wait},
    {"call-from-destructor", .on.ProfilerDetachSucceeded = report_at_unload},
    {"release-in-late-destructor", .on.ProfilerDetachSucceeded = leave_release_to_destructor},
    {"library-pins-itself", .finish = open_own_library},
    {"stale-module-from-catch-up", .on.ProfilerAttachComplete = remember_collectible,
     .on.ModuleUnloadStarted = describe_plugin_in_time,
     .on.AssemblyUnloadFinished = describe_plugin},
    {"listener-sets-hooks", .get_class_object = create_listener, .finish = set_hooks_as_listener},
    {0},
};
CC_REGISTER_FAULTS(faults)
