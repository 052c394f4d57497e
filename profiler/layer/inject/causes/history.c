#include "layer/inject/causes/history.h"

#include "base/map.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"
#include "layer/state/suspension.h"
#include "os/tasks.h"

static cc_lock maps_lock = CC_LOCK_INITIALIZER;
static cc_map metadata_facts; /* by ModuleID */
static cc_map scopes;         /* a metadata object's cc_family to its ModuleID */

static atomic_bool has_seen_compiled_code;
static atomic_int pending_rejits;
static CC_THREAD_LOCAL bool bounds_known;

static cc_buffer early_threads;
static atomic_bool early_threads_listed;

bool cc_metadata_was(ModuleID module, cc_metadata_fact fact)
{
    return module && (cc_map_get(&metadata_facts, module) & fact);
}

ModuleID cc_module_of_scope(const cc_call *request)
{
    return cc_map_get(&scopes, (uintptr_t)((const cc_facet *)request->self)->family);
}

ModuleID cc_module_to_open(const cc_call *request)
{
    if (request->activity == CC_API_Info_GetModuleMetaData)
        return request->arguments[0];
    ModuleID module = 0;
    if (cc_info() && request->arguments[2])
        CC_CALL(cc_info(), GetFunctionInfo, request->arguments[0], NULL, &module, NULL);
    return module;
}

static bool comes_while_stopped(cc_activity activity)
{
    switch (activity) {
    case CC_ON_RuntimeSuspendFinished:
    case CC_ON_RuntimeResumeStarted:
    case CC_ON_GarbageCollectionStarted:
    case CC_ON_GarbageCollectionFinished:
    case CC_ON_MovedReferences:
    case CC_ON_MovedReferences2:
    case CC_ON_SurvivingReferences:
    case CC_ON_SurvivingReferences2:
    case CC_ON_RootReferences:
    case CC_ON_RootReferences2:
    case CC_ON_ObjectReferences:
    case CC_ON_ObjectsAllocatedByClass:
    case CC_ON_FinalizeableObjectQueued:
    case CC_ON_ConditionalWeakTableElementReferences:
    case CC_ON_ObjectCallback:
        return true;
    default:
        return false;
    }
}

bool cc_app_is_stopped(void)
{
    for (const cc_call *each = cc_this_thread()->innermost; each; each = each->outer) {
        if (comes_while_stopped(each->activity))
            return true;
    }
    return cc_subject_holds_suspension();
}

bool cc_bounds_are_known(void)
{
    return bounds_known;
}

bool cc_rejit_is_pending(void)
{
    return pending_rejits > 0;
}

bool cc_subject_has_seen_compiled_code(void)
{
    return has_seen_compiled_code;
}

bool cc_thread_is_early(void)
{
    if (!early_threads_listed)
        return true;
    for (size_t i = 0; i < CC_COUNT(&early_threads, uint32_t); i++) {
        if (CC_ITEMS(&early_threads, uint32_t)[i] == cc_this_thread()->os_thread)
            return true;
    }
    return false;
}

static void change_facts(ModuleID module, uint64_t added, uint64_t removed)
{
    if (!module)
        return;
    cc_lock_take(&maps_lock);
    cc_map_put(&metadata_facts, module, (cc_map_get(&metadata_facts, module) | added) & ~removed);
    cc_lock_drop(&maps_lock);
}

static void note_opening(const cc_call *request, int output)
{
    ModuleID module = cc_module_to_open(request);
    change_facts(module, CC_METADATA_OPENED, 0);
    IUnknown **scope = cc_returned_interface(request, output);
    if (!scope || !cc_is_wrapper(*scope))
        return;
    cc_lock_take(&maps_lock);
    cc_map_put(&scopes, (uintptr_t)((const cc_facet *)*scope)->family, module);
    cc_lock_drop(&maps_lock);
}

static void note_success(const cc_call *request)
{
    cc_wrapped interface = cc_method_of(request)->interface;
    if (interface == CC_WRAPPED_EMIT || interface == CC_WRAPPED_ASSEMBLY_EMIT)
        change_facts(cc_module_of_scope(request), CC_METADATA_EXTENDED | CC_METADATA_UNAPPLIED, 0);
    switch (request->activity) {
    case CC_API_Info_GetModuleMetaData:
        note_opening(request, 3);
        break;
    case CC_API_Info_GetTokenAndMetaDataFromFunction:
        note_opening(request, 2);
        break;
    case CC_API_Info_ApplyMetaData:
        change_facts(request->arguments[0], 0, CC_METADATA_UNAPPLIED);
        break;
    case CC_API_Info_GetGenerationBounds:
        bounds_known = cc_app_is_stopped();
        break;
    case CC_API_Info_RequestReJIT:
        pending_rejits += (int)request->arguments[0];
        break;
    case CC_API_Info_RequestReJITWithInliners:
        pending_rejits += (int)request->arguments[1];
        break;
    default:
        break;
    }
}

static void note_callback(const cc_call *callback)
{
    if (comes_while_stopped(callback->activity) && !cc_app_is_stopped())
        bounds_known = false;
    if (callback->activity == CC_ON_GetReJITParameters && pending_rejits > 0) {
        pending_rejits--;
    } else if (callback->activity == CC_ON_ModuleUnloadFinished) {
        change_facts(callback->arguments[0], 0, UINT64_MAX);
    } else if (callback->activity == CC_ON_ModuleLoadFinished && !early_threads_listed) {
        cc_lock_take(&maps_lock);
        if (!early_threads_listed)
            early_threads = cc_list_threads();
        early_threads_listed = true;
        cc_lock_drop(&maps_lock);
    }
}

void cc_history_note(cc_point point, const cc_call *call)
{
    if (point == CC_REQUEST_ARRIVES && call->activity == CC_API_Info_ResumeRuntime)
        bounds_known = false;
    if (point == CC_CALLBACK_ENTERS && call->activity == CC_ON_JITCompilationFinished)
        has_seen_compiled_code = true;

    cc_visit visit;
    bool has_succeeded = point == CC_REQUEST_LEAVES && SUCCEEDED(cc_result_of(call));
    if (!(has_succeeded || point == CC_CALLBACK_LEAVES) || !cc_work_begin(&visit))
        return;
    if (has_succeeded)
        note_success(call);
    else
        note_callback(call);
    cc_work_end(visit);
}
