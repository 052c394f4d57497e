#include "layer/core/profiler.h"

#include "base/unicode.h"
#include "layer/core/part.h"
#include "layer/core/settings.h"
#include "log/visit.h"
#include "os/environment.h"
#include "trace/writer.h"

static const GUID *const versions[] = {CC_CALLBACK_IIDS};

static ICorProfilerCallback11 profiler = {&cc_layer_callbacks};
static ICorProfilerCallback11 *subject;
static size_t subject_version; /* its index in `versions` */
static atomic_int references;

ICorProfilerCallback11 *cc_profiler_wrap(IUnknown *object)
{
    subject = (ICorProfilerCallback11 *)object;
    subject_version = 0;
    references = 1;
    return &profiler;
}

ICorProfilerCallback11 *cc_subject_profiler(void)
{
    return subject;
}

size_t cc_subject_version(void)
{
    return subject_version;
}

bool cc_profiler_in_use(void)
{
    return references > 0;
}

/* The runtime picks its features by the answers, so they must be the subject's. */
HRESULT cc_layer_query_interface(ICorProfilerCallback11 *self, const GUID *iid, void **object)
{
    size_t version = 0;
    while (version < CC_LENGTH(versions) && !cc_guid_equal(iid, versions[version]))
        version++;
    *object = NULL;
    if (version == CC_LENGTH(versions))
        return E_NOINTERFACE;

    void *answer = NULL;
    HRESULT result = CC_CALL(subject, QueryInterface, iid, &answer);
    CC_TELL_PARTS(query_answered, iid, result, answer);
    if (FAILED(result) || !answer)
        return FAILED(result) ? result : E_NOINTERFACE;
    if (version > subject_version) {
        subject = answer;
        subject_version = version;
    }
    references++;
    *object = self;
    return result;
}

uint32_t cc_layer_add_reference(ICorProfilerCallback11 *self)
{
    (void)self;
    references++;
    return subject->vtbl->AddRef(subject);
}

uint32_t cc_layer_release(ICorProfilerCallback11 *self)
{
    (void)self;
    references--;
    return subject->vtbl->Release(subject);
}

/* The runtime copied the environment for managed code before the layer could change it. */
static void show_subjects_path_to_managed_code(ICorProfilerInfo12 *info)
{
    for (const char *const *name = cc_profiler_path_variables; *name; name++) {
        const char *value = cc_variable(*name);
        if (!value || strcmp(value, cc_layer_settings.subject) != 0)
            continue;
        cc_buffer wide_name = {0};
        cc_buffer wide_value = {0};
        cc_append_utf8_as_utf16(&wide_name, *name);
        cc_append_utf8_as_utf16(&wide_value, value);
        if (!wide_name.failed && !wide_value.failed)
            CC_CALL(info, SetEnvironmentVariable, CC_ITEMS(&wide_name, WCHAR),
                    CC_ITEMS(&wide_value, WCHAR));
        cc_buffer_free(&wide_name);
        cc_buffer_free(&wide_value);
    }
}

/* The layer makes its own calls through the runtime's object, and needs this version of it. */
static void open_runtime(cc_call *initialize)
{
    void *info = NULL;
    IUnknown *runtime = (IUnknown *)initialize->arguments[0];
    if (FAILED(CC_CALL(runtime, QueryInterface, &IID_ICorProfilerInfo12, &info))) {
        cc_withhold(initialize, E_NOINTERFACE);
        return;
    }
    cc_info_open(info);
    show_subjects_path_to_managed_code(info);
}

/* After a failed Initialize the runtime frees its Info object. */
static void close_runtime_if_failed(cc_call *initialize)
{
    if (!initialize->withheld && FAILED(cc_result_of(initialize)))
        cc_info_close();
}

static void close_runtime(cc_call *shutdown)
{
    (void)shutdown;
    cc_info_close();
    cc_trace_finish();
}

static const cc_observer observers[] = {
    {CC_OPEN, open_runtime, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {CC_CLOSE, close_runtime_if_failed, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {CC_CLOSE, close_runtime, CC_ONLY(CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
