/* Uses the app's first exception object in the place that RACER names, with each of the methods
 * that do not test whether the collector can move it. With RACER_CLASS it uses the first object of
 * that class instead; the name of an array's class is that of its elements, and "[]". */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "minimal/subject.h"

enum {
    STRONG_HANDLE = 2,
    PINNED_HANDLE = 3,
};

static ICorProfilerInfo14 *info;
static const char *wanted_class;
static ObjectHandleID handle;
static atomic_uint collections;
static atomic_bool used, refused;

static bool told(const char *word)
{
    const char *words = getenv("RACER");
    return words && strstr(words, word);
}

static BOOL stop_walking(ObjectID owner, const ObjectID *reference, void *context)
{
    (void)owner, (void)reference, (void)context;
    return false;
}

static ObjectID first_frozen(void)
{
    ICorProfilerObjectEnum *objects;
    ObjectID object = 0;
    if (SUCCEEDED(CC_CALL(info, EnumerateNonGCObjects, &objects))) {
        CC_CALL(objects, Next, 1, &object, NULL);
        CC_RELEASE(objects);
    }
    return object;
}

static ObjectID chosen_object(void)
{
    ObjectID object = 0;
    if (told("frozen"))
        return first_frozen();
    if (told("unseen")) /* as if managed code had passed its address */
        return *(const ObjectID *)handle + sizeof(ObjectID);
    CC_CALL(info, GetObjectIDFromHandle, handle, &object);
    return object;
}

__attribute__((noinline)) static void ask_generation(ObjectID object)
{
    COR_PRF_GC_GENERATION_RANGE range;
    CC_CALL(info, GetObjectGeneration, object, &range);
}

static void use(void)
{
    if (handle == 0 || atomic_exchange(&used, true))
        return;
    ObjectID object = chosen_object();
    ObjectHandleID second;
    ask_generation(object);
    if (told("then-seen"))
        ask_generation(object - sizeof(ObjectID));
    if (!told("unseen")) {
        CC_CALL(info, EnumerateObjectReferences, object, stop_walking, NULL);
        if (SUCCEEDED(CC_CALL(info, CreateHandle, object, STRONG_HANDLE, &second)))
            CC_CALL(info, DestroyHandle, second);
    }
    if (object != 0)
        puts("racer used the object");
}

/* With no output the runtime does not read the object, so the app outlives the race. */
static void *ask_until_refused(void *unused)
{
    while (CC_CALL(info, GetClassFromObject, chosen_object(), NULL) != E_INVALIDARG) {
    }
    refused = true;
    puts("racer used the object");
    return unused;
}

static void *work(void *unused)
{
    pthread_t asker;
    if (told("collecting") && pthread_create(&asker, NULL, ask_until_refused, NULL) == 0) {
        while (!refused)
            info->vtbl->ForceGC(info);
        pthread_join(asker, NULL);
        return unused;
    }
    if (told("forced"))
        info->vtbl->ForceGC(info);
    if (told("suspended") || told("resumed"))
        info->vtbl->SuspendRuntime(info);
    if (told("resumed"))
        info->vtbl->ResumeRuntime(info);
    use();
    if (told("suspended"))
        info->vtbl->ResumeRuntime(info);
    return unused;
}

static void reach(const char *place)
{
    pthread_t worker;
    if (!told(place) || handle == 0 || used || refused)
        return;
    if (!told("worker"))
        use();
    else if (pthread_create(&worker, NULL, work, NULL) == 0)
        pthread_join(worker, NULL);
}

static bool is_named(ClassID class, const char *wanted)
{
    uint32_t kind, rank, length = 0;
    ClassID element;
    bool is_array = CC_CALL(info, IsArrayClass, class, &kind, &element, &rank) == S_OK;
    ModuleID module;
    mdToken type;
    void *metadata;
    if (FAILED(CC_CALL(info, GetClassIDInfo, is_array ? element : class, &module, &type)) ||
        CC_CALL(info, GetModuleMetaData, module, 0, &IID_IMetaDataImport2, &metadata) != S_OK)
        return false;
    WCHAR name[256] = {0};
    CC_CALL((IMetaDataImport2 *)metadata, GetTypeDefProps, type, name, 255, &length, NULL, NULL);
    CC_RELEASE((IUnknown *)metadata);
    size_t same = 0;
    while (name[same] != 0 && name[same] == wanted[same])
        same++;
    return name[same] == 0 && strcmp(wanted + same, is_array ? "[]" : "") == 0;
}

static HRESULT allocated(ICorProfilerCallback11 *self, ObjectID object, ClassID class)
{
    (void)self;
    COR_PRF_GC_GENERATION_RANGE range;
    if (handle == 0 && CC_CALL(info, GetObjectGeneration, object, &range) == S_OK &&
        range.generation == 0 && is_named(class, wanted_class))
        CC_CALL(info, CreateHandle, object, STRONG_HANDLE, &handle);
    return S_OK;
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    ObjectHandleID pin;
    if (handle == 0 && !wanted_class)
        CC_CALL(info, CreateHandle, exception, STRONG_HANDLE, &handle);
    if (told("pinned") && SUCCEEDED(CC_CALL(info, CreateHandle, exception, PINNED_HANDLE, &pin)) &&
        told("unpinned"))
        CC_CALL(info, DestroyHandle, pin);
    reach("ExceptionThrown");
    return S_OK;
}

static HRESULT catcher_found(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    reach("ExceptionSearchCatcherFound");
    if (told("GarbageCollection")) {
        pthread_t collector;
        void *(*force)(void *) = (void *(*)(void *))(void (*)(void))info->vtbl->ForceGC;
        if (pthread_create(&collector, NULL, force, info) == 0)
            pthread_join(collector, NULL);
    }
    return S_OK;
}

static HRESULT catcher_left(ICorProfilerCallback11 *self)
{
    (void)self;
    reach("ExceptionCatcherLeave");
    return S_OK;
}

static HRESULT collection_started(ICorProfilerCallback11 *self, int32_t count,
                                  const BOOL *collected, COR_PRF_GC_REASON reason)
{
    (void)self, (void)count, (void)collected, (void)reason;
    collections++;
    reach("GarbageCollectionStarted");
    return S_OK;
}

static HRESULT collection_finished(ICorProfilerCallback11 *self)
{
    (void)self;
    reach("GarbageCollectionFinished");
    return S_OK;
}

static void enter(uintptr_t client, HookInfo hook)
{
    (void)client, (void)hook;
    reach("hook");
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    reach("Shutdown");
    (void)fflush(stdout);
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = subject_query(runtime, &IID_ICorProfilerInfo14);
    COR_PRF_MONITOR mask = COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_HIGH_BASIC_GC;
    if (wanted_class)
        mask |= COR_PRF_ENABLE_OBJECT_ALLOCATED | COR_PRF_MONITOR_OBJECT_ALLOCATED;
    if (told("hook"))
        mask |= COR_PRF_MONITOR_ENTERLEAVE | COR_PRF_ENABLE_FRAME_INFO;
    HRESULT result = CC_CALL(info, SetEventMask2, (uint32_t)mask, (uint32_t)(mask >> 32));
    return told("hook") ? CC_CALL(info, SetEnterLeaveFunctionHooks3WithInfo, enter, NULL, NULL)
                        : result;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    wanted_class = getenv("RACER_CLASS");
    subject->callbacks.ObjectAllocated = allocated;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.Shutdown = shut_down;
    subject->callbacks.ExceptionThrown = exception_thrown;
    subject->callbacks.ExceptionSearchCatcherFound = catcher_found;
    subject->callbacks.ExceptionCatcherLeave = catcher_left;
    subject->callbacks.GarbageCollectionFinished = collection_finished;
    if (told("listening") || told("GarbageCollectionStarted"))
        subject->callbacks.GarbageCollectionStarted = collection_started;
}
