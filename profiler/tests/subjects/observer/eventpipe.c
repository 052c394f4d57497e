/* A provider with a callback, added to a session by a struct that is passed by value. */
#include "tests/subjects/observer/observer.h"

struct COR_PRF_EVENT_DATA {
    uint64_t address;
    uint32_t size, reserved;
};

static const uint64_t keywords = UINT64_C(0x1200000034);
static const GUID activity = {.first = 5}, related_activity = {.first = 6};
static ProviderID provider;

static void on_enabled(const uint8_t *source, uint32_t enabled, uint8_t level, uint64_t any,
                       uint64_t all, const COR_PRF_FILTER_DATA *filter, void *context)
{
    (void)source, (void)all;
    see("provider enabled=%u level=%u keywords=%#llx filter=%d context=%d", enabled, level,
        (unsigned long long)any, filter != NULL, context != NULL);
}

static HRESULT delivered(ICorProfilerCallback11 *self, ProviderID from, uint32_t event,
                         uint32_t version, uint32_t metadata_size, const uint8_t *metadata,
                         uint32_t size, const uint8_t *data, const GUID *first, const GUID *second,
                         ThreadID thread, uint32_t depth, const CodeAddress *stack)
{
    (void)self, (void)metadata, (void)thread, (void)stack;
    if (from == provider)
        see("delivered event=%u version=%u metadata=%u data=%.*s activities=%u,%u depth=%u", event,
            version, metadata_size, (int)size, data, first->first, second->first, depth);
    return S_OK;
}

static void visit(void)
{
    const COR_PRF_EVENTPIPE_PROVIDER_CONFIG other = {u"Observer-Other", 1, 1, NULL};
    const COR_PRF_EVENTPIPE_PROVIDER_CONFIG own = {u"Observer", keywords, 4, u"key=value"};
    const COR_PRF_EVENT_DATA data = {(uintptr_t) "payload", sizeof "payload", 0};
    SessionID session = 0;
    EventID event = 0;
    SEE(info, EventPipeStartSession, 1, &other, false, &session);
    SEE(info, EventPipeAddProviderToSession, session, own);
    SEE(info, EventPipeCreateProvider2, own.name, on_enabled, &provider);
    SEE(info, EventPipeDefineEvent, provider, u"Seen", 7, keywords, 2, 4, 0, false, 0, NULL,
        &event);
    SEE(info, EventPipeWriteEvent, event, 1, &data, &activity, &related_activity);
    SEE(info, EventPipeStopSession, session);
}

static void define(ICorProfilerCallback11Vtbl *callbacks)
{
    callbacks->EventPipeEventDelivered = delivered;
}

const topic eventpipe_topic = {"eventpipe", COR_PRF_HIGH_MONITOR_EVENT_PIPE, define,
                               .visit = visit};
