/* The com rules about the subject's own QueryInterface. */
#include "layer/core/part.h"
#include "layer/core/profiler.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"

static cc_finding about(cc_rule rule, uint64_t detail)
{
    const ICorProfilerCallback11 *subject = cc_subject_profiler();
    return (cc_finding){rule, .site = (uintptr_t)subject->vtbl->QueryInterface, .detail = detail};
}

static void check_answer(const GUID *iid, HRESULT result, const void *answer)
{
    (void)iid;
    cc_visit visit;
    if (cc_work_begin(&visit)) {
        cc_checked(CC_RULE_com_query_interface);
        cc_finding finding = about(CC_RULE_com_query_interface, answer ? 1 : 2);
        finding.contained = true;
        if (SUCCEEDED(result) && !answer)
            cc_report(finding, "QueryInterface succeeded but returned a null pointer");
        /* The runtime would release that pointer. */
        if (FAILED(result) && answer)
            cc_report(finding, "QueryInterface failed but left a pointer in its output");
        cc_work_end(visit);
    }
}

static uint32_t reference_count(IUnknown *subject)
{
    subject->vtbl->AddRef(subject);
    return subject->vtbl->Release(subject);
}

static bool answers_for(IUnknown *subject, const GUID *iid)
{
    void *answer = NULL;
    uint32_t before = reference_count(subject);
    bool answers = SUCCEEDED(CC_CALL(subject, QueryInterface, iid, &answer));
    /* A subject that did not count this reference would be destroyed by its release. */
    if (answers && answer && reference_count(subject) > before)
        CC_RELEASE(subject);
    return answers;
}

/* Asks the subject for the interfaces that the runtime does not ask for. */
static void check_interfaces(cc_call *initialize)
{
    static const GUID *const versions[] = {CC_CALLBACK_IIDS};
    static const GUID nobodys = {0x8d3c5e71, 0x4b2a, 0x4f96, {0xa1, 0xc7, 0xc0, 0xc4, 0xec, 0xff}};
    if (initialize->withheld)
        return;
    IUnknown *subject = (IUnknown *)cc_subject_profiler();
    cc_checked(CC_RULE_com_query_interface);
    if (answers_for(subject, &nobodys))
        cc_report(about(CC_RULE_com_query_interface, 0),
                  "QueryInterface succeeded for an interface that does not exist");

    cc_checked(CC_RULE_com_missing_interface);
    cc_buffer missing = {0};
    for (size_t version = 0; version < cc_subject_version(); version++) {
        if (answers_for(subject, versions[version]))
            continue;
        cc_buffer_puts(&missing, missing.size ? ", " : "");
        cc_buffer_puts(&missing, version == 0 ? "IUnknown" : "ICorProfilerCallback");
        if (version > 1)
            cc_buffer_printf(&missing, "%zu", version);
    }
    if (missing.size > 0)
        cc_report(about(CC_RULE_com_missing_interface, 0), "QueryInterface refuses %s",
                  missing.data);
    cc_buffer_free(&missing);
}

static const cc_observer observers[] = {
    {CC_CHECK_CALLBACK, check_interfaces, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .query_answered = check_answer)
