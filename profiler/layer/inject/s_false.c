/* One method's enumerations are all empty, which the runtime says with S_FALSE: a success that
 * leaves the caller's array unset. That is how the method answers in another app, so it is done
 * only where nothing that the subject knows speaks against it. */
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"
#include "layer/inject/causes/history.h"
#include "layer/inject/injector.h"
#include "log/modules.h"

static cc_activity chosen;
static _Atomic cc_wrapped emptied = CC_WRAPPED_COUNT; /* the kind of enumerator that it returns */

static bool has_cursor(cc_activity method)
{
    return cc_methods[method].outputs & CC_MEANING(CURSOR);
}

/* A module that has code has types, methods and references. */
static bool code_rules_it_out(cc_activity method)
{
    return method == CC_API_IMetaDataImport_EnumTypeDefs ||
           method == CC_API_IMetaDataImport_EnumTypeRefs ||
           method == CC_API_IMetaDataImport_EnumMembers ||
           method == CC_API_IMetaDataImport_EnumMembersWithName ||
           method == CC_API_IMetaDataImport_EnumMethods ||
           method == CC_API_IMetaDataImport_EnumMethodsWithName ||
           method == CC_API_IMetaDataAssemblyImport_EnumAssemblyRefs;
}

static bool is_loading(ModuleID module)
{
    const cc_call *callback = cc_current_callback();
    if (!callback)
        return false;
    return callback->activity == CC_ON_AssemblyLoadFinished ||
           (callback->arguments[0] == module &&
            (callback->activity == CC_ON_ModuleLoadFinished ||
             callback->activity == CC_ON_ModuleAttachedToAssembly));
}

/* The framework is the same in every app, and the subject knows what it has added itself. */
static bool metadata_may_be_empty(const cc_call *request)
{
    /* A signature says how many generic parameters there are. */
    if (request->activity == CC_API_IMetaDataImport_EnumGenericParams || !request->arguments[0] ||
        *(void *const *)request->arguments[0])
        return false;
    ModuleID id = cc_module_of_scope(request);
    const cc_module *module = cc_module_of(id);
    return module && module->app && !cc_metadata_was(id, CC_METADATA_EXTENDED) &&
           (!code_rules_it_out(request->activity) || is_loading(id));
}

/* Call it at CC_REQUEST_CHECKED. */
static bool may_be_empty(const cc_call *request)
{
    if (request->activity == CC_API_Info_EnumJITedFunctions ||
        request->activity == CC_API_Info_EnumJITedFunctions2)
        return !cc_subject_has_seen_compiled_code();
    return request->activity == CC_API_Info_EnumNgenModuleMethodsInliningThisMethod ||
           (has_cursor(request->activity) && metadata_may_be_empty(request));
}

static void note_opening(cc_point point, const cc_call *call)
{
    static cc_openings openings = {.kind = "s-false"};
    if (point == CC_REQUEST_CHECKED && may_be_empty(call))
        cc_count_opening(&openings, call->activity);
}

static void fire(void)
{
    cc_inject_fired("%s was made to find nothing, and to return S_FALSE", cc_activity_name(chosen));
}

/* The runtime destroys an empty metadata enumeration at once, so the cursor stays null. */
static void find_no_tokens(cc_call *request)
{
    uint32_t *count = (uint32_t *)request->arguments[cc_method_of(request)->parameter_count - 1];
    fire();
    if (count)
        *count = 0;
    cc_withhold(request, S_FALSE);
}

/* All enumerators have Skip in the same slot, and count only what is left. */
static void exhaust(void *enumerator)
{
    if (enumerator)
        CC_CALL((ICorProfilerFunctionEnum *)enumerator, Skip, UINT32_MAX);
}

static void exhaust_output(const cc_call *request)
{
    void **output = (void **)request->arguments[cc_method_of(request)->parameter_count - 1];
    exhaust(output ? *output : NULL);
}

static void keep_enumerator_empty(const cc_call *request)
{
    if (request->is_to_fail) {
        fire();
        emptied = chosen == CC_API_Info_EnumNgenModuleMethodsInliningThisMethod
                      ? CC_WRAPPED_METHODS
                      : CC_WRAPPED_FUNCTIONS;
        exhaust_output(request);
    } else if (cc_kind_of(request->self) == emptied) {
        /* These two start from the beginning again. */
        const char *name = cc_bare_name(request->activity);
        if (strcmp(name, "Reset") == 0)
            exhaust(request->target);
        else if (strcmp(name, "Clone") == 0)
            exhaust_output(request);
    }
}

static void strike(cc_call *request)
{
    if (!may_be_empty(request))
        cc_count_ruled_out();
    else if (has_cursor(chosen))
        find_no_tokens(request);
    else
        request->is_to_fail = true;
}

static void at(cc_point point, cc_call *call)
{
    if (point == CC_REQUEST_CHECKED && call->activity == chosen)
        strike(call);
    else if (point == CC_REQUEST_RETURNED && !has_cursor(chosen) && cc_result_of(call) == S_OK)
        keep_enumerator_empty(call);
    cc_history_note(point, call);
}

static bool start(void)
{
    return cc_plan_activity("method", true, &chosen);
}

CC_REGISTER_INJECTOR("s-false", start, .at = at, .note_opening = note_opening)
