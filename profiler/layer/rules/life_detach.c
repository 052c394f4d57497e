#include "layer/rules/life_detach.h"

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"
#include "os/libc.h"
#include "os/memory.h"
#include "trace/writer.h"

static cc_family *info;
static const uintptr_t *vtable; /* the subject's, from its detach to its unloading */
static const cc_thread *detaching_thread;
static atomic_bool requested;
static _Atomic uintptr_t requested_at;
static _Atomic cc_finding_number pending;

static void note_info_lent(cc_call *initialize)
{
    info = initialize->arguments[0] ? ((cc_facet *)initialize->arguments[0])->family : NULL;
}

static void check_not_detached(cc_call *request)
{
    const cc_facet *self = request->self;
    if (cc_kind_of(self) != CC_WRAPPED_INFO || !self->family->expired)
        return;
    /* The runtime frees the object only after the library's destructors have run. */
    if (vtable && self->family == info && cc_is_reference_call(request))
        return;
    /* A destructor runs before that, and is safely refused. Any other thread races it. */
    bool in_destructor = vtable && self->family == info && cc_this_thread() == detaching_thread;
    cc_refuse_call(request,
                   (cc_finding){CC_RULE_life_call_after_detach, .harmless = in_destructor,
                                .culprit = cc_this_thread()->os_thread},
                   "%s was called after ProfilerDetachSucceeded had returned",
                   cc_call_name(request));
    request->result = CORPROF_E_PROFILER_DETACHING;
}

/* Reported beforehand, since the detach may be over before this thread runs again. */
static void note_detach_request(cc_call *request)
{
    if (atomic_exchange(&requested, true))
        return;
    requested_at = request->site;
    pending = cc_report_for_now((cc_finding){CC_RULE_life_detach_stuck, .call = request},
                                "the detach that was requested here never happened");
    /* A profiler that is detaching gets no Shutdown. */
    cc_trace_finish();
}

/* api/refusals.api says what a failure means. */
static void check_detach_result(cc_call *request)
{
    HRESULT result = cc_result_of(request);
    if (SUCCEEDED(result))
        cc_checked(CC_RULE_life_detach_stuck);
    if (SUCCEEDED(result) || result == CORPROF_E_PROFILER_DETACHING)
        return;
    cc_withdraw(atomic_exchange(&pending, 0));
    cc_trace_resume();
    requested = false;
}

static void note_detached(cc_call *succeeded)
{
    cc_withdraw(atomic_exchange(&pending, 0));
    cc_checked(CC_RULE_life_call_after_detach);
    detaching_thread = cc_this_thread();
    vtable = *(const uintptr_t *const *)succeeded->target;
    if (info)
        info->expired = true;
}

bool cc_find_running_callback(cc_activity *callback, uintptr_t *site)
{
    if (!cc_find_callback_elsewhere(callback))
        return false;
    unsigned slot = cc_methods[*callback].slot;
    /* A function that was passed by address has no slot. */
    bool known = vtable && slot != 0 && cc_is_readable((uintptr_t)&vtable[slot]);
    *site = known ? vtable[slot] : requested_at;
    return true;
}

static void check_unloaded(bool still_mapped)
{
    vtable = NULL;
    if (!CC_LIBRARIES_UNLOAD)
        return;
    cc_checked(CC_RULE_life_still_mapped);
    if (still_mapped)
        cc_report((cc_finding){CC_RULE_life_still_mapped, .site = requested_at - 1},
                  "the profiler's library is still loaded after its detach");
}

static bool is_on_info_object(cc_activity activity)
{
    return cc_is_info_method(activity) || cc_is_reference_method(activity);
}

static void forget(void)
{
    info = NULL;
    vtable = NULL;
    detaching_thread = NULL;
    requested = false;
    requested_at = 0;
    pending = 0;
}

static const cc_observer observers[] = {
    {CC_CHECK_ATTACHMENT, check_not_detached, CC_WHERE(is_on_info_object)},
    {CC_FORWARD, note_detach_request, CC_ONLY(CC_API_Info_RequestProfilerDetach)},
    {CC_CHECK_RESULT, check_detach_result, CC_ONLY(CC_API_Info_RequestProfilerDetach)},
    {CC_CHECK_CALLBACK, note_info_lent, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {CC_CHECK_EFFECTS, note_detached, CC_ONLY(CC_ON_ProfilerDetachSucceeded)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers, .detach_finished = check_unloaded)
