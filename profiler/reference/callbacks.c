#include "reference/callbacks.h"

#include "base/unicode.h"
#include "log/catch_up.h"
#include "log/process.h"
#include "log/record.h"
#include "log/visit.h"
#include "reference/arguments.h"
#include "reference/attach.h"
#include "reference/calls.h"
#include "reference/decline.h"
#include "reference/heap.h"
#include "reference/rewrite.h"
#include "reference/sampler.h"
#include "reference/settings.h"
#include "reference/wrap.h"
#include "trace/writer.h"

/* Needed to keep names right as IDs are born and die, whether or not they are logged. */
#define EVENTS_FOR_NAMES                                                                           \
    (COR_PRF_MONITOR_ASSEMBLY_LOADS | COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_THREADS |     \
     COR_PRF_HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS)

static bool set_event_mask(ICorProfilerInfo12 *info)
{
    COR_PRF_MONITOR mask = cc_settings.mask | EVENTS_FOR_NAMES | cc_wrap_events();
    mask |= cc_arguments_events() | cc_sampler_events();
    if (cc_settings.rewrite || cc_settings.no_inline)
        mask |= COR_PRF_MONITOR_JIT_COMPILATION;
    if (cc_settings.rewrite || cc_settings.no_precompiled)
        mask |= COR_PRF_MONITOR_CACHE_SEARCHES;
    mask = cc_permitted_events(mask);
    cc_record_only(cc_settings.mask);
    return cc_require(CC_CALL(info, SetEventMask2, (uint32_t)mask, (uint32_t)(mask >> 32)),
                      "SetEventMask2");
}

static _Atomic SessionID listening;

static bool listen_to_provider(ICorProfilerInfo12 *info)
{
    if (!cc_settings.event_provider)
        return true;
    const uint32_t verbose = 5;
    cc_buffer name = {0};
    cc_append_utf8_as_utf16(&name, cc_settings.event_provider);
    COR_PRF_EVENTPIPE_PROVIDER_CONFIG provider = {CC_ITEMS(&name, WCHAR), UINT64_MAX, verbose,
                                                  NULL};
    SessionID session = 0;
    HRESULT result = name.failed
                         ? E_OUTOFMEMORY
                         : CC_CALL(info, EventPipeStartSession, 1, &provider, false, &session);
    cc_buffer_free(&name);
    listening = session;
    return cc_require(result, "EventPipeStartSession");
}

void cc_stop_listening(ICorProfilerInfo12 *info)
{
    SessionID session = atomic_exchange(&listening, 0);
    if (session != 0)
        CC_CALL(info, EventPipeStopSession, session);
}

HRESULT cc_profiler_start(IUnknown *runtime)
{
    if (!cc_decline(cc_setting("CORCHECK_DECLINE")))
        return E_FAIL;
    cc_settings.mask = cc_permitted_events(cc_settings.mask);
    bool may_hook = cc_permitted_events(COR_PRF_MONITOR_ENTERLEAVE) != 0;
    void *info = NULL;
    if (!cc_require(CC_CALL(runtime, QueryInterface, &IID_ICorProfilerInfo12, &info),
                    "QueryInterface for ICorProfilerInfo12"))
        return E_FAIL;
    /* The hooks come after the mask, which decides which of them the runtime accepts. */
    if (!set_event_mask(info) || (may_hook && !cc_arguments_start(info)) || !cc_calls_start(info) ||
        !listen_to_provider(info) || !cc_sampler_start()) {
        CC_RELEASE((ICorProfilerInfo12 *)info);
        return E_FAIL;
    }
    cc_info_open(info);
    cc_note_started();
    cc_log_ready(cc_settings.mask);
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    return cc_settings_read() && cc_heap_map_start(self) ? cc_profiler_start(runtime) : E_FAIL;
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    cc_sampler_stop();
    cc_wrap_stop();
    cc_info_close();
    cc_trace_finish();
    return S_OK;
}

static HRESULT choose_role(ICorProfilerCallback11 *self, BOOL *notification_only)
{
    (void)self;
    *notification_only = cc_setting("CORCHECK_NOTIFICATION_ONLY") != NULL;
    return S_OK;
}

static HRESULT bind_thread(ICorProfilerCallback11 *self, ThreadID thread, OSThreadID os_thread)
{
    (void)self;
    cc_thread_assigned(thread, os_thread);
    return S_OK;
}

static HRESULT name_thread(ICorProfilerCallback11 *self, ThreadID thread, uint32_t length,
                           const WCHAR *units)
{
    (void)self;
    cc_thread_named(thread, units, length);
    return S_OK;
}

static HRESULT let_thread_end(ICorProfilerCallback11 *self, ThreadID thread)
{
    (void)self;
    cc_catch_up_before_thread_ends(thread);
    return S_OK;
}

static HRESULT let_module_unload(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self, (void)module;
    cc_catch_up_before_unload();
    return S_OK;
}

static HRESULT rewrite_before_compiling(ICorProfilerCallback11 *self, FunctionID function,
                                        BOOL safe_to_block)
{
    (void)self, (void)safe_to_block;
    if (!cc_wrap_compiling(function))
        cc_rewrite(function);
    return S_OK;
}

static HRESULT forget_rewrites(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)status;
    cc_rewrite_forget(module);
    cc_wrap_forget(module);
    return S_OK;
}

/* Inlined and precompiled code would both bypass a rewrite. */
static bool must_be_compiled(FunctionID function, const char *patterns)
{
    return cc_function_matches(function, patterns) || cc_rewrite_wants(function);
}

static HRESULT decide_inlining(ICorProfilerCallback11 *self, FunctionID caller, FunctionID callee,
                               BOOL *should_inline)
{
    (void)self, (void)caller;
    if (must_be_compiled(callee, cc_settings.no_inline) || !cc_wrap_allows_inlining(callee))
        *should_inline = false;
    return S_OK;
}

static HRESULT decide_precompiled(ICorProfilerCallback11 *self, FunctionID function,
                                  BOOL *use_cached)
{
    (void)self;
    if (must_be_compiled(function, cc_settings.no_precompiled))
        *use_cached = false;
    else
        cc_wrap_precompiled(function);
    return S_OK;
}

static HRESULT supply_wrapper(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                              ICorProfilerFunctionControl *control)
{
    (void)self;
    cc_wrap_supply(module, method, control);
    return S_OK;
}

static HRESULT note_failed_rejit(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                                 FunctionID function, HRESULT status)
{
    (void)self, (void)function;
    cc_wrap_refused(module, method, status);
    return S_OK;
}

ICorProfilerCallback11Vtbl cc_handlers = {
    .LoadAsNotificationOnly = choose_role,
    .Initialize = initialize,
    .InitializeForAttach = cc_initialize_for_attach,
    .ProfilerAttachComplete = cc_attach_completed,
    .ProfilerDetachSucceeded = cc_detach_succeeded,
    .Shutdown = shut_down,
    .ThreadAssignedToOSThread = bind_thread,
    .ThreadNameChanged = name_thread,
    .JITCompilationStarted = rewrite_before_compiling,
    .JITInlining = decide_inlining,
    .JITCachedFunctionSearchStarted = decide_precompiled,
    .GetReJITParameters = supply_wrapper,
    .ReJITError = note_failed_rejit,
    .ThreadDestroyed = let_thread_end,
    .ModuleUnloadStarted = let_module_unload,
    .ModuleUnloadFinished = forget_rewrites,
};
