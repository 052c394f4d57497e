/* The call rules about the three methods that load a type if the app has not loaded it yet.
 *
 * Nothing tells whether a type is loaded without loading it. So where only a new load can crash,
 * the finding is a warning, and is written before the call in case the process dies in it. */
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/id_table.h"

#define LOOKS_UP_CLASS CC_API_Info_GetClassFromToken, CC_API_Info_GetClassFromTokenAndTypeArgs
#define MAY_LOAD_TYPE LOOKS_UP_CLASS, CC_API_Info_GetFunctionFromTokenAndTypeArgs

/* About this thread's latest request. */
static CC_LASTING CC_THREAD_LOCAL cc_finding_number warning;

/* The runtime refuses these methods during start-up, and where it cannot allow a collection. It
 * tests for both before it finds that there is no module. */
static bool will_be_refused(ICorProfilerInfo12 *info)
{
    ClassID class;
    return !info || CC_CALL(info, GetClassFromTokenAndTypeArgs, 0, 0, 0, NULL, &class) !=
                        CORPROF_E_DATAINCOMPLETE;
}

static bool is_loading(ModuleID module)
{
    const cc_call *callback = cc_current_callback();
    if (callback && callback->activity == CC_ON_ModuleLoadStarted &&
        callback->arguments[0] == module)
        return true;
    cc_id_entry entry;
    return cc_id_find(module, &entry, NULL) && entry.kind == CC_MEANS_MODULE &&
           entry.state == CC_STATE_LOADING;
}

static void check_module(cc_call *request)
{
    cc_checked(CC_RULE_call_type_load);
    if (request->arguments[0] != 0 && is_loading(request->arguments[0]) &&
        !will_be_refused(cc_info()))
        cc_refuse_call(request, (cc_finding){.rule = CC_RULE_call_type_load},
                       "%s was asked for a type of a module that has not finished loading",
                       cc_call_name(request));
}

static const cc_call *load_in_progress(void)
{
    for (const cc_call *each = cc_this_thread()->innermost; each; each = each->outer) {
        switch (each->activity) {
        case CC_ON_AssemblyLoadStarted:
        case CC_ON_AssemblyLoadFinished:
        case CC_ON_ModuleLoadStarted:
        case CC_ON_ModuleLoadFinished:
        case CC_ON_ModuleAttachedToAssembly:
            return each;
        default:
            break;
        }
    }
    return NULL;
}

static bool is_unknown_to_runtime(ICorProfilerInfo12 *info)
{
    ThreadID thread;
    return CC_CALL(info, GetCurrentThreadID, &thread) == CORPROF_E_NOT_MANAGED_THREAD;
}

static void check_place(cc_call *request)
{
    ICorProfilerInfo12 *info = cc_info();
    const cc_call *load = load_in_progress();
    cc_checked(CC_RULE_call_type_load);
    cc_checked(CC_RULE_call_type_load_thread);
    warning = 0;
    if (will_be_refused(info))
        return;
    if (is_unknown_to_runtime(info))
        warning =
            cc_report_for_now((cc_finding){CC_RULE_call_type_load_thread, .call = request},
                              "%s was called on a thread that the runtime does not know\n"
                              "the process crashes if the app has not loaded the type already",
                              cc_call_name(request));
    else if (load)
        warning = cc_report_for_now(
            (cc_finding){CC_RULE_call_type_load, request, .harmless = true},
            "%s was called inside %s\n"
            "the process can crash if the type needs an assembly that has not been loaded yet",
            cc_call_name(request), cc_call_name(load));
}

static bool may_load_type(cc_activity activity)
{
    static const cc_activity methods[] = {MAY_LOAD_TYPE};
    for (size_t i = 0; i < CC_LENGTH(methods); i++) {
        if (activity == methods[i])
            return true;
    }
    return false;
}

/* A subject that had been given the answer before, in some other way, knew that it was loaded. */
static void excuse_lookup(cc_call *request)
{
    int output = cc_method_of(request)->parameter_count - 1;
    cc_id_entry entry;
    if (warning != 0 && cc_result_of(request) == S_OK && request->arguments[output] != 0 &&
        cc_id_find(cc_value_at(request, output, 0), &entry, NULL) &&
        !may_load_type(entry.born.activity))
        cc_withdraw(warning);
    warning = 0;
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTEXT, check_module, CC_ONLY(LOOKS_UP_CLASS)},
    {CC_FORWARD, check_place, CC_WHERE(may_load_type)},
    {CC_CHECK_RESULT, excuse_lookup, CC_WHERE(may_load_type)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
