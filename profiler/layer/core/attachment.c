#include "layer/core/attachment.h"

#include "layer/core/part.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "log/catch_up.h"
#include "log/events.h"
#include "os/file.h"
#include "trace/writer.h"

static atomic_bool attached, notification_only, leaving;
static bool has_started, has_detached, was_unmapped;
static uint32_t detaches;
static const cc_call *completing; /* ProfilerAttachComplete, while the layer catches up in it */

bool cc_is_attached(void)
{
    return attached;
}

bool cc_is_notification_only(void)
{
    return notification_only;
}

bool cc_subject_is_leaving(void)
{
    return leaving;
}

bool cc_subject_was_unmapped(void)
{
    return was_unmapped;
}

/* Tells whoever attached the layer how a detach went, so that it knows when to attach again. */
static void announce(const char *news)
{
    cc_buffer path = {0};
    if (cc_layer_settings.news)
        cc_buffer_printf(&path, "%s%u", cc_layer_settings.news, cc_process_id());
    if (path.size > 0 && !path.failed)
        cc_file_append_line(path.data, news);
    cc_buffer_free(&path);
}

static void begin_attachment(cc_call *initialize)
{
    if (has_started) {
        cc_trace_resume();
        cc_symbols_forget_all();
        CC_TELL_PARTS(forget, );
    }
    has_started = true;
    leaving = false;
    attached = initialize->activity == CC_ON_InitializeForAttach;
    if (attached)
        cc_catch_up_expect();
}

static void find_module(ModuleID module)
{
    CC_TELL_PARTS(module_found, completing, module);
}

static void catch_up(cc_call *attach_complete)
{
    completing = attach_complete;
    cc_catch_up(
        &(cc_finders){find_module, .thread = cc_layer_settings.log ? cc_name_found_thread : NULL});
}

/* An ID must not die while the layer is still asking about it. */
static void wait_for_catch_up(cc_call *callback)
{
    if (callback->activity == CC_ON_ModuleUnloadStarted)
        cc_catch_up_before_unload();
    else
        cc_catch_up_before_thread_ends(callback->arguments[0]);
}

static void note_role(cc_call *callback)
{
    notification_only = SUCCEEDED(cc_result_of(callback)) && *(BOOL *)callback->arguments[0];
}

static void note_leaving(cc_call *call)
{
    if (!cc_method_of(call)->is_api || SUCCEEDED(cc_result_of(call)))
        leaving = true;
}

static void end_attachment(cc_call *detach_succeeded)
{
    (void)detach_succeeded;
    cc_info(); /* keeps the runtime open to this thread, which releases the modules' metadata */
    cc_info_close();
    cc_symbols_forget_all();
    has_detached = true;
}

static void announce_refusal(cc_call *request)
{
    HRESULT result = cc_result_of(request);
    if (FAILED(result) && result != CORPROF_E_PROFILER_DETACHING)
        announce("refused");
}

static void log_enumeration(cc_call *request)
{
    /* A sampler lists the threads all the time, from a thread of its own. */
    bool is_routine = !cc_current_callback() && request->activity == CC_API_Info_EnumThreads;
    if (attached && cc_layer_settings.log && SUCCEEDED(cc_result_of(request)) && !is_routine)
        cc_log_SubjectEnumerated(cc_bare_name(request->activity));
}

void cc_attachment_ended(bool still_mapped)
{
    cc_visit visit;
    was_unmapped = !still_mapped;
    notification_only = false;
    if (has_detached && cc_work_begin(&visit)) {
        CC_TELL_PARTS(detach_finished, still_mapped);
        cc_log_SubjectUnloaded(++detaches, still_mapped);
        announce("unloaded");
        cc_work_end(visit);
    }
    has_detached = false;
}

static const cc_observer observers[] = {
    {CC_CATCH_UP, begin_attachment, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {CC_CATCH_UP, catch_up, CC_ONLY(CC_ON_ProfilerAttachComplete)},
    {CC_CATCH_UP, wait_for_catch_up, CC_ONLY(CC_ON_ModuleUnloadStarted, CC_ON_ThreadDestroyed)},
    {CC_NOTE_EFFECTS, note_role, CC_ONLY(CC_ON_LoadAsNotificationOnly)},
    {CC_NOTE_CALLBACK, note_leaving, CC_ONLY(CC_ON_Shutdown, CC_ON_ProfilerDetachSucceeded)},
    {CC_NOTE_RESULT, note_leaving, CC_ONLY(CC_API_Info_RequestProfilerDetach)},
    {CC_CLOSE, end_attachment, CC_ONLY(CC_ON_ProfilerDetachSucceeded)},
    {CC_PUBLISH_RESULT, announce_refusal, CC_ONLY(CC_API_Info_RequestProfilerDetach)},
    {CC_PUBLISH_RESULT, log_enumeration,
     CC_ONLY(CC_API_Info_EnumModules, CC_API_Info_EnumThreads, CC_API_Info_EnumJITedFunctions,
             CC_API_Info_EnumJITedFunctions2)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
