#include "layer/rules/load.h"

#include "layer/core/report.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "os/loader.h"

/* Counts a check of the rule, and reports unless it `holds`. */
static bool require(bool holds, cc_rule rule, const char *message, HRESULT result)
{
    cc_visit visit;
    cc_checked(rule);
    if (holds || !cc_work_begin(&visit))
        return holds;
    if (FAILED(result))
        cc_report((cc_finding){.rule = rule}, "%s (0x%08x)", message, (unsigned)result);
    else
        cc_report((cc_finding){.rule = rule}, "%s", message);
    cc_work_end(visit);
    return false;
}

void cc_check_opened(const char *problem)
{
    static const cc_rule rules[] = {
        [CC_LOAD_NO_FILE] = CC_RULE_load_missing_file,
        [CC_LOAD_NOT_FOR_THIS_MACHINE] = CC_RULE_load_wrong_architecture,
        [CC_LOAD_NO_DEPENDENCY] = CC_RULE_load_missing_dependency,
        [CC_LOAD_NO_ROOM] = CC_RULE_load_not_loaded,
        [CC_LOAD_NO_SYMBOL] = CC_RULE_load_unresolved_symbol,
    };
    /* A copy, since the loader's text lasts only until it is next used. */
    cc_buffer message = {0};
    cc_buffer_puts(&message, problem ? problem : "");
    size_t cause = problem ? cc_library_diagnose(cc_layer_settings.subject, &message) : SIZE_MAX;
    for (size_t i = 0; i < CC_LENGTH(rules); i++)
        require(i != cause, rules[i], cc_buffer_text(&message), S_OK);
    cc_buffer_free(&message);
}

bool cc_check_dll_main(BOOL answer)
{
    return require(answer, CC_RULE_load_creation_failed, "DllMain returned FALSE", S_OK);
}

bool cc_check_entry_point(bool found)
{
    return require(found, CC_RULE_load_no_entry_point,
                   "the library does not export DllGetClassObject", S_OK);
}

bool cc_check_class_object(HRESULT result, const void *factory)
{
    return require(result != CORPROF_E_PROFILER_CANCEL_ACTIVATION, CC_RULE_load_declined,
                   "DllGetClassObject declined this process", result) &&
           require(SUCCEEDED(result), CC_RULE_load_wrong_clsid,
                   "DllGetClassObject refused the CLSID", result) &&
           require(factory, CC_RULE_load_creation_failed,
                   "DllGetClassObject succeeded but gave no class factory", result);
}

bool cc_check_created(HRESULT result, const void *profiler)
{
    return require(SUCCEEDED(result) || !profiler, CC_RULE_com_query_interface,
                   "CreateInstance failed but gave a pointer, which crashes the runtime", result) &&
           require(result != CORPROF_E_PROFILER_CANCEL_ACTIVATION, CC_RULE_load_declined,
                   "CreateInstance declined this process", result) &&
           require(SUCCEEDED(result) && profiler, CC_RULE_load_creation_failed,
                   "CreateInstance gave no ICorProfilerCallback2", result);
}

void cc_report_too_old_to_attach(void)
{
    require(false, CC_RULE_load_not_attachable, "the profiler has no ICorProfilerCallback3", S_OK);
}

bool cc_check_initialized(const cc_call *initialize)
{
    HRESULT result = cc_result_of(initialize);
    bool attaches = initialize->activity == CC_ON_InitializeForAttach;
    if (attaches)
        cc_checked(CC_RULE_load_not_attachable);
    cc_checked(CC_RULE_load_declined);
    cc_checked(CC_RULE_load_initialize_failed);
    if (result == CORPROF_E_PROFILER_CANCEL_ACTIVATION)
        cc_report((cc_finding){CC_RULE_load_declined, .call = initialize},
                  "%s declined this process", cc_call_name(initialize));
    else if (attaches && (result == E_NOTIMPL || result == CORPROF_E_PROFILER_NOT_ATTACHABLE))
        cc_report((cc_finding){CC_RULE_load_not_attachable, .call = initialize},
                  "InitializeForAttach refused with 0x%08x", (unsigned)result);
    else if (FAILED(result))
        cc_report((cc_finding){CC_RULE_load_initialize_failed, .call = initialize},
                  "%s returned 0x%08x", cc_call_name(initialize), (unsigned)result);
    return SUCCEEDED(result);
}

void cc_report_runtime_too_old(void)
{
    cc_report(
        (cc_finding){.rule = CC_RULE_load_not_loaded},
        "the runtime has no ICorProfilerInfo12, which the layer needs: it is older than .NET 5");
}
