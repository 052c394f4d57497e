/* The observer's life, from its constructor to its destructor. */
#include "tests/subjects/observer/observer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "os/thread.h"

CC_EXPORT BOOL DllMain(void *module, uint32_t reason, void *reserved);
CC_EXPORT void observer_visit(void);

enum {
    DLL_THREAD_ATTACH = 2
};

ICorProfilerInfo15 *info;
ThreadID visitor;

static topic chosen;
static atomic_bool told_of_threads;

static void see_variables(const char *when)
{
    for (char **each = environ; *each; each++) {
        if (strncmp(*each, "CORECLR_", strlen("CORECLR_")) == 0 ||
            strstr(*each, "DOTNET_PROFILER") == *each)
            see("%s %s", when, *each);
    }
}

__attribute__((constructor)) static void construct(void)
{
    see_variables("constructor");
}

__attribute__((destructor)) static void destruct(void)
{
    see("destructor references=%u", subject_references());
}

BOOL DllMain(void *module, uint32_t reason, void *reserved)
{
    /* Other threads start when they will. */
    if (reason >= DLL_THREAD_ATTACH)
        told_of_threads = true;
    else
        see("DllMain reason=%u module=%d reserved=%d", reason, module != NULL, reserved != NULL);
    return true;
}

static HRESULT query_interface(ICorProfilerCallback11 *self, const GUID *iid, void **object)
{
    static const GUID *const versions[] = {CC_CALLBACK_IIDS};
    int version = (int)CC_LENGTH(versions) - 1;
    while (version >= 0 && !cc_guid_equal(iid, versions[version]))
        version--;
    HRESULT result = subject_query_interface(self, iid, object);
    see("asked version=%d %#x", version, (unsigned)result);
    return result;
}

static HRESULT load_as_notification_only(ICorProfilerCallback11 *self, BOOL *notification_only)
{
    (void)self;
    see("LoadAsNotificationOnly");
    *notification_only = (BOOL)setting("OBSERVE_AS_NOTIFICATION", 0);
    return S_OK;
}

static void see_offers(IUnknown *runtime)
{
    static const GUID *const versions[] = {
        &IID_IUnknown,           &IID_ICorProfilerInfo,   &IID_ICorProfilerInfo2,
        &IID_ICorProfilerInfo3,  &IID_ICorProfilerInfo4,  &IID_ICorProfilerInfo5,
        &IID_ICorProfilerInfo6,  &IID_ICorProfilerInfo7,  &IID_ICorProfilerInfo8,
        &IID_ICorProfilerInfo9,  &IID_ICorProfilerInfo10, &IID_ICorProfilerInfo11,
        &IID_ICorProfilerInfo12, &IID_ICorProfilerInfo13, &IID_ICorProfilerInfo14,
        &IID_ICorProfilerInfo15, &IID_IMetaDataImport};
    for (size_t version = 0; version < CC_LENGTH(versions); version++) {
        IUnknown *offered = subject_query(runtime, versions[version]);
        see("offered version=%zu given=%d same=%d", version, offered != NULL, offered == runtime);
        if (offered)
            CC_RELEASE(offered);
    }
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    see("Initialize references=%u", subject_references());
    see_offers(runtime);
    see_variables("native");
    info = subject_query(runtime, &IID_ICorProfilerInfo15);
    if (!info)
        return E_NOINTERFACE;
    WCHAR path[NAME_ROOM] = {0};
    uint32_t length;
    CC_CALL(info, GetEnvironmentVariable, u"CORECLR_PROFILER_PATH", NAME_ROOM, &length, path);
    see("runtime CORECLR_PROFILER_PATH=%s", narrow(path).text);

    COR_PRF_MONITOR mask = setting("OBSERVE_MASK", chosen.mask);
    SEE(info, SetEventMask2, (uint32_t)mask, (uint32_t)(mask >> 32));
    if (chosen.initialize)
        chosen.initialize();
    return (HRESULT)setting("OBSERVE_RESULT", S_OK);
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    if (chosen.shutdown)
        chosen.shutdown();
    see("Shutdown told_of_threads=%d", told_of_threads);
    CC_RELEASE(info);
    return S_OK;
}

static void *visit(void *unused)
{
    chosen.visit();
    return unused;
}

void observer_visit(void)
{
    pthread_t thread;
    SEE(info, GetCurrentThreadID, &visitor);
    if (chosen.visit && pthread_create(&thread, NULL, visit, NULL) == 0)
        pthread_join(thread, NULL);
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    static const topic *const topics[] = {&enumerators_topic, &eventpipe_topic, &heap_topic,
                                          &hooks_topic,       &masks_topic,     &metadata_topic,
                                          &rejit_topic,       &reuse_topic,     &snapshot_topic};
    const char *name = getenv("OBSERVE");
    for (size_t i = 0; name && i < CC_LENGTH(topics); i++) {
        if (strcmp(name, topics[i]->name) == 0)
            chosen = *topics[i];
    }
    see("clsid %08X-%04X-%04X", clsid->first, clsid->second, clsid->third);
    ICorProfilerCallback11Vtbl *callbacks = &subject->callbacks;
    if (chosen.define)
        chosen.define(callbacks);
    subject->version = (unsigned)setting("OBSERVE_VERSION", subject->version);
    callbacks->QueryInterface = query_interface;
    callbacks->LoadAsNotificationOnly = load_as_notification_only;
    callbacks->Initialize = initialize;
    callbacks->Shutdown = shut_down;
}
