/* The call rule about objects that are used while nothing keeps the collector from moving them.
 *
 * No collection can start while a thread is in cooperative mode, or while the runtime is suspended.
 * The runtime tests for that in only four methods, and lets even those through on any thread once a
 * collection has begun, which is the worst time. */
#include <inttypes.h>
#include <stdlib.h>

#include "api/gc_callbacks.h"
#include "asm/constant_function.h"
#include "base/map.h"
#include "layer/core/part.h"
#include "layer/core/profiler.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/collector.h"
#include "layer/state/heap.h"
#include "layer/state/hooks.h"
#include "layer/state/mask.h"
#include "layer/state/objects.h"
#include "layer/state/pinnable.h"

#define ON(name) CC_ON_##name,

/* Objects stand still until these return, so the subject may also have its other threads use them
 * meanwhile. An EventPipe event may come from inside a pause, which the layer cannot see. */
static const cc_activity holding[] = {CC_ON_ObjectAllocated,
                                      CC_ON_ExceptionThrown,
                                      CC_ON_ExceptionCatcherEnter,
                                      CC_ON_ANY_STUB_HOOK,
                                      CC_ON_ObjectCallback,
                                      CC_ON_EventPipeEventDelivered,
                                      CC_ON_RuntimeSuspendStarted,
                                      CC_ON_RuntimeSuspendFinished,
                                      CC_ON_RuntimeResumeStarted,
                                      CC_ON_GarbageCollectionStarted,
                                      CC_ON_GarbageCollectionFinished,
                                      CC_ON_FinalizeableObjectQueued,
                                      CC_HEAP_REPORTS(ON)};

static bool is_holding(const cc_call *callback)
{
    for (size_t i = 0; callback && i < CC_LENGTH(holding); i++) {
        if (callback->activity == holding[i])
            return true;
    }
    return false;
}

/* Which callbacks are cooperative differs between versions, so the runtime is asked. With no output
 * it tests the thread's mode, and does not look at the object. */
static bool may_be_cooperative(ICorProfilerInfo12 *info)
{
    return SUCCEEDED(CC_CALL(info, GetClassFromObject, 1, NULL));
}

/* On a managed thread outside any callback, it refuses all of this file's methods. */
static bool will_be_refused(ICorProfilerInfo12 *info)
{
    uint32_t threshold;
    return FAILED(CC_CALL(info, GetLOHObjectSizeThreshold, &threshold));
}

typedef enum exposure {
    SAFE,
    MAY_START, /* a collection could begin during the call */
    UNDER_WAY,
} exposure;

static exposure exposure_now(void)
{
    cc_checked(CC_RULE_call_gc_race);
    const cc_call *callback = cc_current_callback();
    if (is_holding(callback))
        return SAFE;
    ICorProfilerInfo12 *info = cc_info();
    cc_collector_state state = cc_collector_now();
    if (!info || state == CC_COLLECTOR_STOPPED ||
        (callback && state != CC_COLLECTOR_ALONE && may_be_cooperative(info)) ||
        will_be_refused(info) || cc_is_any_in_progress(holding, CC_LENGTH(holding)))
        return SAFE;
    return state == CC_COLLECTOR_FREE ? MAY_START : UNDER_WAY;
}

static bool is_listening(COR_PRF_MONITOR flags, cc_activity callback)
{
    const uintptr_t *vtable = *(const uintptr_t *const *)cc_subject_profiler();
    return (cc_subject_mask() & flags) &&
           !cc_is_constant_function(vtable[cc_methods[callback].slot]);
}

/* A subject that hears of each collection in time can make it wait for a lock, unseen. */
static bool may_delay_collections(void)
{
    return is_listening(COR_PRF_MONITOR_GC | COR_PRF_HIGH_BASIC_GC,
                        CC_ON_GarbageCollectionStarted) ||
           is_listening(COR_PRF_MONITOR_SUSPENDS, CC_ON_RuntimeSuspendStarted) ||
           is_listening(COR_PRF_MONITOR_SUSPENDS, CC_ON_RuntimeSuspendFinished) ||
           (cc_subject_mask() & COR_PRF_HIGH_MONITOR_EVENT_PIPE);
}

static const char *place(void)
{
    const cc_call *callback = cc_current_callback();
    return callback ? cc_call_name(callback) : "a thread of the profiler's own";
}

/* A call site that races with one object is one finding, whatever it does with doubtful ones. */
typedef struct site_record {
    bool is_wrong;
    cc_finding_number warning;
    uint64_t repeats; /* of the warning */
} site_record;

static CC_LASTING cc_map sites;
static cc_lock sites_lock = CC_LOCK_INITIALIZER;

/* Takes back the site's warnings once it is known to be wrong. `warning` is 0 for an error. */
static void note_at_site(uintptr_t site, cc_finding_number warning)
{
    cc_lock_take(&sites_lock);
    site_record *record = cc_map_pointer(&sites, site);
    if (!record && (record = calloc(1, sizeof *record)))
        cc_map_put(&sites, site, (uintptr_t)record);
    if (record) {
        record->is_wrong |= warning == 0;
        record->warning = record->repeats == 0 ? warning : record->warning;
        record->repeats += warning != 0 && warning == record->warning;
        for (; record->is_wrong && record->repeats > 0; record->repeats--)
            cc_withdraw(record->warning);
    }
    cc_lock_drop(&sites_lock);
}

static void report(cc_call *request, exposure exposed, const char *doubt, const char *history)
{
    const char *when = exposed == UNDER_WAY
                           ? "while a collection was under way"
                           : "where a collection can move the object at any moment";
    cc_finding finding = {CC_RULE_call_gc_race, request, .history = history,
                          .harmless = doubt != NULL};
    if (doubt) {
        cc_finding_number warning =
            cc_report_for_now(finding, "%s was called from %s, %s\nthat is safe only if %s",
                              cc_call_name(request), place(), when, doubt);
        if (warning != 0)
            note_at_site(request->site, warning);
        return;
    }
    note_at_site(request->site, 0);
    cc_refuse_call(request, finding, "%s was called from %s, %s", cc_call_name(request), place(),
                   when);
    /* A subject that expects no failure would go on to destroy whatever was there. */
    if (request->activity == CC_API_Info_CreateHandle && request->arguments[2] != 0)
        *(ObjectHandleID *)request->arguments[2] = 0;
}

static void judge(cc_call *request, exposure exposed)
{
    ObjectID object = request->arguments[0];
    if (object == 0 || cc_is_pinned_by_subject(object))
        return;
    cc_heap_part part = cc_heap_part_at(cc_info(), object);
    if (part == CC_HEAP_FROZEN)
        return;

    cc_object_entry entry;
    cc_buffer history = {0};
    const char *doubt = NULL;
    bool known = cc_object_find(object, &entry);
    if (known) {
        cc_buffer_printf(&history, "0x%" PRIxPTR " is the ObjectID", object);
        cc_append_moment(&history, "born", entry.born);
    }
    if (part == CC_HEAP_LARGE || part == CC_HEAP_PINNED)
        doubt = "something keeps the object alive, and its heap is never compacted";
    else if (!known || (exposed == MAY_START && cc_is_pinnable(cc_info(), object)))
        doubt = "the app has pinned the object";
    else if (exposed == MAY_START && may_delay_collections())
        doubt = "the profiler makes every collection wait for this thread before it starts";
    report(request, exposed, doubt, history.data);
    cc_buffer_free(&history);
}

static void check_ungated(cc_call *request)
{
    exposure exposed = exposure_now();
    if (exposed != SAFE)
        judge(request, exposed);
}

/* Between collections the runtime refuses these itself. */
static void check_gated(cc_call *request)
{
    cc_checked(CC_RULE_call_gc_race);
    if (cc_collector_now() > CC_COLLECTOR_STOPPED && exposure_now() == UNDER_WAY)
        judge(request, UNDER_WAY);
}

/* Whether a static field lies in an object that can move depends on its type and on the version. */
static void check_static_address(cc_call *request)
{
    const uintptr_t *address =
        (const uintptr_t *)request->arguments[cc_method_of(request)->parameter_count - 1];
    if (cc_result_of(request) == S_OK && address && exposure_now() != SAFE &&
        cc_heap_part_at(cc_info(), *address) <= CC_HEAP_OLDEST)
        cc_report((cc_finding){CC_RULE_call_gc_race, request, .harmless = true},
                  "%s was called from %s, and gave an address that a collection can change at any "
                  "moment",
                  cc_call_name(request), place());
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTEXT, check_ungated,
     CC_ONLY(CC_API_Info_CreateHandle, CC_API_Info_EnumerateObjectReferences,
             CC_API_Info_GetObjectGeneration)},
    {CC_CHECK_CONTEXT, check_gated,
     CC_ONLY(CC_API_Info_GetClassFromObject, CC_API_Info_GetObjectSize, CC_API_Info_GetObjectSize2,
             CC_API_Info_GetArrayObjectInfo)},
    {CC_CHECK_RESULT, check_static_address,
     CC_ONLY(CC_API_Info_GetAppDomainStaticAddress, CC_API_Info_GetThreadStaticAddress,
             CC_API_Info_GetThreadStaticAddress2)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
