#include "layer/core/callback.h"

#include "layer/core/attachment.h"
#include "layer/core/profiler.h"
#include "layer/core/wrapper.h"
#include "layer/inject/injector.h"
#include "layer/rules/com_references.h"
#include "layer/rules/cost_callbacks.h"
#include "layer/rules/cost_metadata.h"
#include "layer/rules/il.h"
#include "layer/rules/life_detach.h"
#include "layer/rules/life_unload.h"
#include "layer/state/lives.h"
#include "layer/state/mask.h"
#include "layer/state/objects.h"
#include "layer/state/rewrites.h"
#include "log/catch_up.h"
#include "log/process.h"
#include "trace/writer.h"

static bool is_initialize(const cc_call *callback)
{
    return callback->activity == CC_ON_Initialize ||
           callback->activity == CC_ON_InitializeForAttach;
}

static void lend(cc_call *callback, int index, cc_wrapped kind)
{
    cc_facet *facet = cc_wrap_lent((IUnknown *)callback->arguments[index], kind);
    callback->arguments[index] = (uintptr_t)facet;
    if (!facet)
        cc_withhold(callback, E_OUTOFMEMORY);
}

/* What the layer does for itself, whether or not the subject asked for the event. */
static void before_subject(cc_call *callback)
{
    const uintptr_t *arguments = callback->arguments;
    cc_attachment_callback_begins(callback);
    cc_lives_note_arguments(callback);
    if (is_initialize(callback)) {
        cc_profiler_starting(callback);
        lend(callback, 0, CC_WRAPPED_INFO);
        cc_note_info_lent(callback);
    } else if (callback->activity == CC_ON_GetReJITParameters) {
        lend(callback, 2, CC_WRAPPED_CONTROL);
    } else if (callback->activity == CC_ON_ThreadAssignedToOSThread) {
        cc_thread_assigned(arguments[0], (OSThreadID)arguments[1]);
    } else if (callback->activity == CC_ON_ThreadNameChanged) {
        cc_thread_named(arguments[0], (const WCHAR *)arguments[2], (uint32_t)arguments[1]);
    } else if (callback->activity == CC_ON_ObjectReferenceCallback) {
        cc_object_issued(*(const ObjectID *)arguments[1], callback);
    } else if (callback->activity == CC_ON_GarbageCollectionFinished) {
        cc_collection_ended();
    }
    if (cc_layer_settings.log && callback->self)
        cc_introduce_thread();
    cc_il_callback_begins(callback);
}

static void after_subject(cc_call *callback)
{
    cc_il_callback_ends(callback);
    cc_lives_note_deaths(callback);
    cc_rewrites_note_callback(callback);
    cc_attachment_callback_ends(callback);
    if (is_initialize(callback)) {
        cc_profiler_started(callback);
    } else if (callback->activity == CC_ON_GetReJITParameters && callback->arguments[2]) {
        ((cc_facet *)callback->arguments[2])->family->expired = true;
    } else if (callback->activity == CC_ON_GarbageCollectionStarted) {
        cc_collection_began(callback);
    } else if (callback->activity == CC_ON_Shutdown) {
        cc_note_shutdown();
        cc_check_leaks();
        cc_check_needless_writes();
        cc_info_close();
        cc_trace_finish();
    }
}

bool cc_callback_begin(cc_call *callback)
{
    const cc_method *method = cc_method_of(callback);
    if (callback->self) {
        callback->target = cc_subject_profiler();
        callback->site = (*(const uintptr_t *const *)callback->target)[method->slot];
        callback->withheld = method->flags != 0 && !(method->flags & cc_subject_mask());
    }
    callback->chained = !cc_this_thread()->working;
    cc_inject(CC_CALLBACK_ARRIVES, callback);
    cc_visit visit;
    if (cc_work_begin(&visit)) {
        cc_this_thread()->is_runtimes |= !cc_this_thread()->innermost;
        before_subject(callback);
        cc_work_end(visit);
        if (!callback->withheld) {
            cc_call_push(callback);
            cc_inject(CC_CALLBACK_ENTERS, callback);
        }
    }
    return !callback->withheld;
}

void cc_callback_end(cc_call *callback)
{
    if (!callback->withheld)
        cc_inject(CC_CALLBACK_RETURNED, callback);
    cc_visit visit;
    if (!callback->chained || !cc_work_begin(&visit))
        return;
    if (!callback->withheld) {
        cc_checked(CC_RULE_life_exception_escaped);
        cc_check_duration(callback);
        cc_call_pop(callback);
    }
    after_subject(callback);
    cc_work_end(visit);
    cc_inject(CC_CALLBACK_LEAVES, callback);
}

_Unwind_Reason_Code cc_exception_passes(int version, _Unwind_Action actions,
                                        _Unwind_Exception_Class kind,
                                        struct _Unwind_Exception *exception,
                                        struct _Unwind_Context *frame)
{
    (void)version, (void)kind, (void)exception, (void)frame;
    cc_thread *thread = cc_this_thread();
    if (actions & _UA_SEARCH_PHASE) {
        cc_report_escaping_exception();
        return _URC_CONTINUE_UNWIND;
    }
    /* The runtime will catch it, so the calls down to this frame's will never return. */
    const cc_call *callback = cc_current_callback();
    while (callback && thread->innermost != callback->outer)
        cc_call_pop(thread->innermost);
    return _URC_CONTINUE_UNWIND;
}
