/* An older runtime's ICorProfilerInfo. Its version number is that runtime's too, since a subject
 * may rightly go by either. */
#include <stdio.h>

#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/core/wrapper.h"
#include "layer/inject/injector.h"

typedef struct version {
    const GUID *iid;
    unsigned slots;
    unsigned number;
} version;

#define VERSION(n)                                                                                 \
    {                                                                                              \
        &IID_ICorProfilerInfo##n, sizeof(ICorProfilerInfo##n##Vtbl) / sizeof(void *), n            \
    }

/* Every imitated runtime has at least the first of these. */
static const version versions[] = {VERSION(9),  VERSION(10), VERSION(11), VERSION(12),
                                   VERSION(13), VERSION(14), VERSION(15)};

typedef struct release {
    const char *name;
    unsigned newest_info;
    uint16_t major; /* .NET Core reported the .NET Framework's version */
} release;

static const release releases[] = {
    {"8", 14, 8}, {"7", 13, 7}, {"6", 12, 6}, {"3.1", 11, 4}, {"2.1", 9, 4},
};

static const release *imitated;

static bool is_query(const cc_call *request)
{
    return request->activity == CC_API_IUnknown_QueryInterface &&
           cc_kind_of(request->self) == CC_WRAPPED_INFO;
}

/* The oldest interface that can serve the request; 0 if it is none of ICorProfilerInfo's. */
static unsigned version_needed(const cc_call *request)
{
    for (size_t i = 0; i < CC_LENGTH(versions); i++) {
        if (is_query(request)
                ? cc_guid_equal((const GUID *)request->arguments[0], versions[i].iid)
                : cc_is_info_call(request) && cc_method_of(request)->slot < versions[i].slots)
            return versions[i].number;
    }
    return 0;
}

static void note_opening(cc_point point, const cc_call *call)
{
#define NEEDING(version)                                                                           \
    {                                                                                              \
        .kind = "older-info", .detail = #version                                                   \
    }
    static cc_openings openings[] = {NEEDING(10), NEEDING(11), NEEDING(12),
                                     NEEDING(13), NEEDING(14), NEEDING(15)};
    _Static_assert(CC_LENGTH(openings) == CC_LENGTH(versions) - 1, "one for each but the first");
    unsigned needed = point == CC_REQUEST_RETURNED ? version_needed(call) : 0;
    if (needed > versions[0].number)
        cc_count_opening(&openings[needed - versions[1].number], call->activity);
}

static void refuse_if_newer(cc_call *request)
{
    unsigned needed = version_needed(request);
    if (cc_is_info_call(request))
        cc_checked(CC_RULE_com_absent_method);
    if (needed <= imitated->newest_info)
        return;
    cc_inject_fired("no ICorProfilerInfo%u, as on .NET %s", needed, imitated->name);
    if (is_query(request)) {
        *(void **)request->arguments[1] = NULL;
        cc_withhold(request, E_NOINTERFACE);
    } else {
        cc_refuse_call(request, (cc_finding){.rule = CC_RULE_com_absent_method},
                       "%s was called on a runtime that has no ICorProfilerInfo%u",
                       cc_call_name(request), needed);
    }
}

static void put_if_wanted(uintptr_t output, uint16_t value)
{
    if (output)
        *(uint16_t *)output = value;
}

/* As the runtime does, this cuts the text short to fit. */
static void give_older_version(const cc_call *request)
{
    enum {
        MAJOR = 2,
        PATCH = 5,
        ROOM,
        LENGTH,
        TEXT
    };
    const uintptr_t *arguments = request->arguments;
    for (int i = MAJOR; i <= PATCH; i++)
        put_if_wanted(arguments[i], i == MAJOR ? imitated->major : 0);
    char text[16];
    uint32_t length = (uint32_t)snprintf(text, sizeof text, "%u.0.0", imitated->major) + 1;
    if (arguments[LENGTH])
        *(uint32_t *)arguments[LENGTH] = length;
    uint32_t room = arguments[TEXT] ? (uint32_t)arguments[ROOM] : 0;
    for (uint32_t i = 0; i < length && i < room; i++)
        ((WCHAR *)arguments[TEXT])[i] = i + 1 < room ? (WCHAR)text[i] : 0;
}

static void at(cc_point point, cc_call *call)
{
    if (point == CC_REQUEST_CHECKED)
        refuse_if_newer(call);
    else if (point == CC_REQUEST_RETURNED && call->activity == CC_API_Info_GetRuntimeInformation &&
             SUCCEEDED(cc_result_of(call)))
        give_older_version(call);
}

static bool start(void)
{
    for (size_t i = 0; i < CC_LENGTH(releases); i++) {
        if (strcmp(releases[i].name, cc_plan_text("runtime")) == 0)
            imitated = &releases[i];
    }
    return imitated;
}

CC_REGISTER_INJECTOR("older-info", start, .at = at, .note_opening = note_opening)
