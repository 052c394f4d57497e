#include "layer/core/attachment.h"

#include <stdlib.h>

#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/rules/com_references.h"
#include "layer/rules/cost_metadata.h"
#include "layer/rules/life_detach.h"
#include "layer/state/assemblies.h"
#include "layer/state/lives.h"
#include "layer/state/methods.h"
#include "layer/state/objects.h"
#include "log/catch_up.h"
#include "log/events.h"
#include "os/file.h"
#include "trace/writer.h"

static atomic_bool attached, notification_only;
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

/* Whoever attaches the layer has no other way to learn that it may do so again. */
static void announce(const char *news)
{
    cc_buffer path = {0};
    if (cc_layer_settings.news)
        cc_buffer_printf(&path, "%s%u", cc_layer_settings.news, cc_process_id());
    if (path.size > 0 && !path.failed)
        cc_file_append_line(path.data, news);
    cc_buffer_free(&path);
}

static void start_afresh(void)
{
    cc_trace_resume();
    cc_symbols_forget_all();
    cc_lives_forget_all();
    cc_objects_forget_all();
    cc_methods_forget_all();
    cc_assemblies_forget_all();
    cc_forget_metadata_use();
    /* A library that stayed may have kept its references, as it may. */
    if (was_unmapped)
        cc_forget_references();
}

static void find_module(ModuleID module)
{
    cc_lives_note_found_module(completing, module);
    cc_assembly_loaded(module);
}

void cc_attachment_callback_begins(const cc_call *callback)
{
    switch (callback->activity) {
    case CC_ON_Initialize:
    case CC_ON_InitializeForAttach:
        if (has_started)
            start_afresh();
        has_started = true;
        attached = callback->activity == CC_ON_InitializeForAttach;
        if (attached)
            cc_catch_up_expect();
        break;
    case CC_ON_ProfilerAttachComplete:
        completing = callback;
        cc_catch_up(&(cc_finders){find_module,
                                  .thread = cc_layer_settings.log ? cc_name_found_thread : NULL});
        break;
    case CC_ON_ModuleUnloadStarted:
        cc_catch_up_before_unload();
        break;
    case CC_ON_ThreadDestroyed:
        cc_catch_up_before_thread_ends(callback->arguments[0]);
        break;
    default:
        break;
    }
}

void cc_attachment_callback_ends(const cc_call *callback)
{
    if (callback->activity == CC_ON_LoadAsNotificationOnly) {
        notification_only = SUCCEEDED(cc_result_of(callback)) && *(BOOL *)callback->arguments[0];
    } else if (callback->activity == CC_ON_ProfilerDetachSucceeded) {
        cc_note_detached(callback);
        cc_check_needless_writes();
        cc_info(); /* which lets this visit release the modules' metadata */
        cc_info_close();
        cc_symbols_forget_all();
        has_detached = true;
    }
}

void cc_attachment_note_result(const cc_call *request)
{
    HRESULT result = cc_result_of(request);
    switch (request->activity) {
    case CC_API_Info_RequestProfilerDetach:
        if (FAILED(result) && result != CORPROF_E_PROFILER_DETACHING)
            announce("refused");
        break;
    case CC_API_Info_EnumModules:
    case CC_API_Info_EnumThreads:
    case CC_API_Info_EnumJITedFunctions:
    case CC_API_Info_EnumJITedFunctions2: {
        const cc_call *callback = cc_current_callback();
        /* A sampler lists the threads all the time. */
        bool is_routine = !callback && request->activity == CC_API_Info_EnumThreads;
        if (attached && cc_layer_settings.log && SUCCEEDED(result) && !is_routine)
            cc_log_SubjectEnumerated(strrchr(cc_call_name(request), ':') + 1);
        break;
    }
    default:
        break;
    }
}

void cc_attachment_ended(bool still_mapped)
{
    cc_visit visit;
    was_unmapped = !still_mapped;
    notification_only = false;
    if (has_detached && cc_work_begin(&visit)) {
        cc_check_leaks(); /* only now, since a destructor may release what is left */
        cc_check_unloaded(still_mapped);
        cc_log_SubjectUnloaded(++detaches, still_mapped);
        announce("unloaded");
        cc_work_end(visit);
    }
    has_detached = false;
}
