/* The load rules: at which step, and why, the subject did not start. The runtime tells nobody. */
#include "layer/core/inner.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "log/process.h"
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

static void check_opened(const char *problem)
{
    static const cc_rule rules[] = {
        [CC_LOAD_NO_FILE] = CC_RULE_load_missing_file,
        [CC_LOAD_NOT_FOR_THIS_MACHINE] = CC_RULE_load_wrong_architecture,
        [CC_LOAD_NO_DEPENDENCY] = CC_RULE_load_missing_dependency,
        [CC_LOAD_UNSUPPORTED] = CC_RULE_load_not_loaded,
        [CC_LOAD_REFUSED] = CC_RULE_load_creation_failed,
        [CC_LOAD_CRASHED] = CC_RULE_load_initialize_crashed,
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

static void check_dll_main(BOOL answer)
{
    require(answer, CC_RULE_load_creation_failed, "DllMain returned FALSE", S_OK);
}

static void check_entry_point(bool found)
{
    require(found, CC_RULE_load_no_entry_point, "the library does not export DllGetClassObject",
            S_OK);
}

static void check_factory(HRESULT result, const void *factory)
{
    if (require(result != CORPROF_E_PROFILER_CANCEL_ACTIVATION, CC_RULE_load_declined,
                "DllGetClassObject declined this process", result) &&
        require(SUCCEEDED(result), CC_RULE_load_wrong_clsid, "DllGetClassObject refused the CLSID",
                result))
        require(factory, CC_RULE_load_creation_failed,
                "DllGetClassObject succeeded but returned no class factory", result);
}

static void check_created(HRESULT result, const void *profiler)
{
    if (require(SUCCEEDED(result) || !profiler, CC_RULE_com_query_interface,
                "CreateInstance failed but left a pointer in its output, which crashes the runtime",
                result) &&
        require(result != CORPROF_E_PROFILER_CANCEL_ACTIVATION, CC_RULE_load_declined,
                "CreateInstance declined this process", result))
        require(SUCCEEDED(result) && profiler, CC_RULE_load_creation_failed,
                "CreateInstance returned no ICorProfilerCallback2", result);
}

/* The runtime asks from the newest interface down, and this is the oldest that can attach. */
static void check_attachable(const GUID *iid, HRESULT result, const void *answer)
{
    if ((FAILED(result) || !answer) && cc_guid_equal(iid, &IID_ICorProfilerCallback3) &&
        cc_is_being_attached())
        require(false, CC_RULE_load_not_attachable, "the profiler has no ICorProfilerCallback3",
                S_OK);
}

/* The inner library's function whose failure a loader has passed on, or 0. */
static cc_stack source_of(HRESULT result)
{
    for (unsigned i = 0; i < cc_inner_count && FAILED(result); i++) {
        if (cc_inners[i].start.result == result)
            return cc_inners[i].start.function;
    }
    return 0;
}

/* Such a run tests nothing of that library, and would otherwise pass in silence. */
static void check_inners(void)
{
    static const struct {
        cc_rule rule;
        const char *name;
    } steps[] = {
        [CC_INNER_GET_CLASS_OBJECT] = {CC_RULE_load_wrong_clsid, "DllGetClassObject"},
        [CC_INNER_CREATE_INSTANCE] = {CC_RULE_load_creation_failed, "CreateInstance"},
        [CC_INNER_INITIALIZE] = {CC_RULE_load_initialize_failed, "Initialize"},
    };
    for (unsigned i = 0; i < cc_inner_count; i++) {
        cc_inner_start start = cc_inners[i].start;
        if (FAILED(start.result) && start.result != CORPROF_E_PROFILER_CANCEL_ACTIVATION)
            cc_report(
                (cc_finding){steps[start.step].rule, .stack = start.function, .harmless = true},
                "an inner library's %s returned 0x%08x, and the loader went on",
                steps[start.step].name, (unsigned)start.result);
    }
}

static void check_initialized(cc_call *initialize)
{
    if (initialize->withheld)
        return;
    HRESULT result = cc_result_of(initialize);
    bool attaches = initialize->activity == CC_ON_InitializeForAttach;
    if (attaches)
        cc_checked(CC_RULE_load_not_attachable);
    cc_checked(CC_RULE_load_declined);
    cc_checked(CC_RULE_load_initialize_failed);
    cc_stack source = source_of(result);
    if (result == CORPROF_E_PROFILER_CANCEL_ACTIVATION)
        cc_report((cc_finding){CC_RULE_load_declined, initialize, .stack = source},
                  "%s declined this process", cc_call_name(initialize));
    else if (attaches && (result == E_NOTIMPL || result == CORPROF_E_PROFILER_NOT_ATTACHABLE))
        cc_report((cc_finding){CC_RULE_load_not_attachable, initialize, .stack = source},
                  "InitializeForAttach refused with 0x%08x", (unsigned)result);
    else if (FAILED(result))
        cc_report((cc_finding){CC_RULE_load_initialize_failed, initialize, .stack = source},
                  "%s returned 0x%08x", cc_call_name(initialize), (unsigned)result);
    else
        check_inners();
}

/* The core has withheld Initialize if the runtime lacks the interface. */
static void check_runtime(cc_call *initialize)
{
    if (initialize->withheld && cc_result_of(initialize) == E_NOINTERFACE)
        cc_report(
            (cc_finding){.rule = CC_RULE_load_not_loaded},
            "the runtime is older than .NET 5: it has no ICorProfilerInfo12, which corcheck needs");
}

static const cc_observer observers[] = {
    {CC_CHECK_CALLBACK, check_runtime, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {CC_CHECK_EFFECTS, check_initialized, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .library_opened = check_opened,
                 .dll_main_returned = check_dll_main, .entry_point_sought = check_entry_point,
                 .factory_returned = check_factory, .profiler_created = check_created,
                 .query_answered = check_attachable)
