#include "reference/attach.h"

#include "log/catch_up.h"
#include "log/events.h"
#include "log/symbols.h"
#include "log/visit.h"
#include "os/fresh_start.h"
#include "reference/callbacks.h"
#include "reference/com.h"
#include "reference/sampler.h"
#include "reference/settings.h"
#include "trace/writer.h"

/* What every supported runtime allows after an attach. */
#define ATTACHED_EVENTS UINT64_C(0xF6100502FE)

enum {
    /* The runtime's shortest wait. If a callback outlasts twice this, it waits 5 s more. */
    EXPECTED_MILLISECONDS = 300
};

static bool attached;
static atomic_bool started;

COR_PRF_MONITOR cc_permitted_events(COR_PRF_MONITOR wanted)
{
    return attached ? wanted & ATTACHED_EVENTS : wanted;
}

bool cc_is_spent(void)
{
    return started;
}

void cc_note_started(void)
{
    started = true;
}

HRESULT cc_initialize_for_attach(ICorProfilerCallback11 *self, IUnknown *runtime,
                                 const uint8_t *data, uint32_t size)
{
    bool was_logged = cc_setting("CORCHECK_TRACE");
    bool understood = cc_settings_take(data, data ? size : 0);
    attached = true;
    cc_trace_await_main_thread();
    if (!cc_open_trace())
        return E_FAIL;
    if (!was_logged)
        cc_log_InitializeForAttach(runtime, data, size);
    if (!understood)
        cc_refuse("the attach's data is not lines of CORCHECK_NAME=VALUE");
    cc_catch_up_expect();
    HRESULT result = understood ? cc_handlers.Initialize(self, runtime) : E_INVALIDARG;
    /* The app may live for long, and be attached to again. */
    if (FAILED(result)) {
        cc_ignore_thread_exits();
        cc_trace_close();
        cc_retire();
    }
    return result;
}

static void log_thread(ThreadID thread)
{
    cc_name_found_thread(thread);
    cc_log_FoundThread(thread);
}

HRESULT cc_attach_completed(ICorProfilerCallback11 *self)
{
    (void)self;
    cc_require(cc_catch_up(&(cc_finders){cc_log_FoundModule, log_thread, cc_log_FoundFunction}),
               "catching up");
    return S_OK;
}

void corcheck_detach(void)
{
    cc_sampler_stop();
    /* The runtime does not wait for this thread, but ProfilerDetachSucceeded waits for a visit. */
    cc_visit visit = cc_visit_begin(0);
    ICorProfilerInfo12 *info = cc_info();
    if (info) {
        cc_stop_listening(info);
        HRESULT result = CC_CALL(info, RequestProfilerDetach, EXPECTED_MILLISECONDS);
        cc_log_DetachRequested(result);
        /* Now, so that a thread on its way into a handler is long gone when the code is. */
        if (SUCCEEDED(result))
            cc_ignore_thread_exits();
    }
    cc_visit_end(visit);
}

HRESULT cc_detach_succeeded(ICorProfilerCallback11 *self)
{
    (void)self;
    cc_info(); /* which lets this visit release the modules' metadata */
    cc_info_close();
    cc_ignore_thread_exits();
    cc_symbols_forget_all();
    cc_settings_free();
    cc_trace_finish();
    cc_trace_close();
    cc_retire();
    return S_OK;
}
