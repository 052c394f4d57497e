#include "layer/inject/causes/conditions.h"

#include <stdlib.h>

#include "layer/core/attachment.h"
#include "layer/core/thread.h"
#include "layer/inject/causes/history.h"
#include "layer/state/hold.h"
#include "layer/state/id_table.h"
#include "layer/state/mask.h"
#include "layer/state/methods.h"
#include "layer/state/suspension.h"
#include "os/environment.h"
#include "os/tasks.h"

enum {
    BLOCK_INLINING = 1,   /* which RequestReJITWithInliners demands */
    REGISTER_CONTEXT = 1, /* DoStackSnapshot's only flag */
    MOST_TIERS = 3,       /* unoptimised or precompiled, instrumented, and optimised */
};

/* CORPROF_E_DATAINCOMPLETE, with which GetClassFromTokenAndTypeArgs rejects a ModuleID of 0. */
#define MODULE_IS_NULL ((HRESULT)0x80131351)

static bool is_in(cc_activity activity)
{
    const cc_call *callback = cc_current_callback();
    return callback && callback->activity == activity;
}

static bool is_turned_off(const char *variable, const char *older_name)
{
    const char *value = cc_variable(variable) ? cc_variable(variable) : cc_variable(older_name);
    return value && *value && strtoul(value, NULL, 16) == 0;
}

#define IS_TURNED_OFF(setting) is_turned_off("DOTNET_" setting, "COMPlus_" setting)

CC_CONDITION(asked)
{
    return true;
}

CC_CONDITION(collection_starts_or_ends)
{
    return is_in(CC_ON_GarbageCollectionStarted) || is_in(CC_ON_GarbageCollectionFinished);
}

/* The runtime checks the place and the time before it looks at the arguments. */
CC_CONDITION(admitted)
{
    static const uintptr_t zeros[CC_MAX_ARGUMENTS];
    if (cc_is_followed(cc_method_of(request)->parameters[0].meaning) && !request->arguments[0])
        return false;
    HRESULT result = failure->ask(request->target, zeros);
    return result == E_INVALIDARG || result == MODULE_IS_NULL;
}

/* Each array is left out, so that only its size is asked. */
CC_CONDITION(would_succeed)
{
    const cc_method *method = cc_method_of(request);
    uintptr_t arguments[CC_MAX_ARGUMENTS], outputs[CC_MAX_ARGUMENTS] = {0};
    memcpy(arguments, request->arguments, sizeof arguments);
    for (int i = 0; i < method->parameter_count; i++) {
        const cc_parameter *parameter = &method->parameters[i];
        if (parameter->is_output && parameter->length >= 0)
            arguments[i] = arguments[parameter->length] = 0;
        else if (parameter->is_output && arguments[i])
            arguments[i] = (uintptr_t)&outputs[i];
    }
    bool succeeded = SUCCEEDED(failure->ask(request->target, arguments));
    for (int i = 0; succeeded && i < method->parameter_count; i++) {
        if (method->parameters[i].meaning == CC_MEANS_INTERFACE && outputs[i])
            CC_RELEASE((IUnknown *)outputs[i]);
    }
    return succeeded;
}

/* With these flags nothing is walked. The answer says which check came first: whether the subject
 * is detaching, whether the runtime has started, the mask, or the flags. */
static HRESULT try_to_walk(void)
{
    return CC_CALL(cc_info(), DoStackSnapshot, 0, NULL, UINT32_MAX, NULL, NULL, 0);
}

CC_CONDITION(started)
{
    HRESULT result = try_to_walk();
    return result == E_INVALIDARG || result == CORPROF_E_INCONSISTENT_WITH_FLAGS;
}

CC_CONDITION(wants_bytes)
{
    bool lacks_source = cc_method_of(request)->parameter_count > 1 && !request->arguments[1];
    return (uint32_t)request->arguments[0] > 0 && !lacks_source;
}

CC_CONDITION(names_methods)
{
    const uintptr_t *arguments = request->arguments;
    if (request->activity == CC_API_Info_RequestReJITWithInliners &&
        !(*arguments++ & BLOCK_INLINING))
        return false;
    return !cc_is_notification_only() && (uint32_t)arguments[0] > 0 && arguments[1] && arguments[2];
}

static ThreadID current_thread(void)
{
    ThreadID thread = 0;
    CC_CALL(cc_info(), GetCurrentThreadID, &thread);
    return thread;
}

CC_CONDITION(unknown_thread)
{
    return current_thread() == 0 && cc_is_subjects_thread();
}

CC_CONDITION(bounds_may_be_new)
{
    return !cc_bounds_are_known();
}

CC_CONDITION(class_may_be_dying)
{
    cc_id_entry class;
    return cc_id_find(request->arguments[0], &class, NULL) && class.owner != 0 &&
           (cc_is_subjects_thread() || cc_if_collection_starts_or_ends(failure, request));
}

CC_CONDITION(adds_gc_events)
{
    return request->arguments[0] & ~cc_subject_mask() & COR_PRF_MONITOR_GC;
}

CC_CONDITION(stops_background_gc)
{
    return is_in(CC_ON_InitializeForAttach) && cc_if_adds_gc_events(failure, request) &&
           !IS_TURNED_OFF("gcConcurrent");
}

/* A callback must be one in which a collection may start, as GetILFunctionBodyAllocator checks. */
CC_CONDITION(may_suspend)
{
    return cc_if_started(failure, request) && !cc_subject_holds_suspension() &&
           (!cc_current_callback() ||
            CC_CALL(cc_info(), GetILFunctionBodyAllocator, 0, NULL) == E_INVALIDARG);
}

CC_CONDITION(may_walk)
{
    return ((uint32_t)request->arguments[2] & ~(uint32_t)REGISTER_CONTEXT) == 0 &&
           try_to_walk() == E_INVALIDARG;
}

CC_CONDITION(walks_stopped_thread)
{
    ThreadID thread = request->arguments[0];
    return thread != 0 && thread != current_thread() &&
           (CC_RUNTIME_STOPS_SINGLE_THREADS || cc_subject_holds_suspension());
}

CC_CONDITION(app_is_running)
{
    return !cc_app_is_stopped() && cc_if_started(failure, request);
}

static bool is_about_to_get_code(FunctionID function)
{
    const cc_call *callback = cc_current_callback();
    return (is_in(CC_ON_JITCompilationStarted) || is_in(CC_ON_JITCompilationFinished) ||
            is_in(CC_ON_ReJITCompilationStarted) || is_in(CC_ON_ReJITCompilationFinished) ||
            is_in(CC_ON_JITCachedFunctionSearchFinished)) &&
           callback->arguments[0] == function;
}

CC_CONDITION(may_tier_up)
{
    FunctionID function = request->arguments[0];
    COR_PRF_MONITOR no_tiers =
        COR_PRF_DISABLE_OPTIMIZATIONS | COR_PRF_HIGH_DISABLE_TIERED_COMPILATION;
    if (IS_TURNED_OFF("TieredCompilation") || (cc_subject_mask() & no_tiers))
        return false;
    cc_method_id method;
    if (cc_method_of_function(function, &method) && cc_is_pinvoke(method))
        return false;
    BOOL is_dynamic = true;
    uint32_t count = 0;
    CC_CALL(cc_info(), IsFunctionDynamic, function, &is_dynamic);
    CC_CALL(cc_info(), GetNativeCodeStartAddresses, function, request->arguments[1], 0, &count,
            NULL);
    /* Nobody can have called a method whose first code is only now being made. */
    uint32_t callable = count - (count > 0 && is_about_to_get_code(function));
    return !is_dynamic && callable > 0 && count < MOST_TIERS;
}

CC_CONDITION(awaits_rejit)
{
    return cc_rejit_is_pending();
}

CC_CONDITION(early_thread)
{
    return !cc_is_attached() && cc_is_subjects_thread() && cc_thread_is_early();
}
