/* A profiler that hands its callbacks to the libraries in INNERS, in the ways that LOADER names. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "minimal/subject.h"
#include "os/thread.h"

typedef HRESULT get_class_object(const GUID *clsid, const GUID *iid, void **object);
void call_and_catch(void (*function)(void *), void *argument);

static ICorProfilerCallback4 *inners[2];
static size_t count;
static ICorProfilerInfo5 *info;
static uint32_t merged = COR_PRF_MONITOR_EXCEPTIONS;
static volatile int passed_on;

static bool told(const char *word)
{
    const char *words = getenv("LOADER");
    return words && strstr(words, word);
}

static HRESULT proxy_query(ICorProfilerInfo5 *self, const GUID *iid, void **object)
{
    *object = self;
    return S_OK;
}

static uint32_t proxy_count(ICorProfilerInfo5 *self)
{
    return 1;
}

/* The runtime hears nothing until every inner library has asked. */
static HRESULT proxy_set_mask(ICorProfilerInfo5 *self, uint32_t mask)
{
    merged |= mask;
    return S_OK;
}

static HRESULT proxy_thread_info(ICorProfilerInfo5 *self, ThreadID thread, OSThreadID *os_thread)
{
    if (told("meddle"))
        CC_CALL(info, GetClassIDInfo, 24, &(ModuleID){0}, &(mdToken){0}); /* the loader's own */
    HRESULT result = CC_CALL(info, GetThreadInfo, thread, os_thread);     /* passed on */
    passed_on++;
    return result;
}

static const ICorProfilerInfo5Vtbl proxy_vtable = {
    .QueryInterface = proxy_query,
    .AddRef = proxy_count,
    .Release = proxy_count,
    .SetEventMask = proxy_set_mask,
    .GetThreadInfo = proxy_thread_info,
};
static ICorProfilerInfo5 proxy = {&proxy_vtable};

static IClassFactory *factory_of(const char *path)
{
    void *library = dlopen(path, RTLD_NOW), *factory;
    get_class_object *entry = dlsym(library, told("private") ? "get_factory" : "DllGetClassObject");
    entry(&(GUID){0}, &IID_IClassFactory, &factory);
    return factory;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    info = subject_query(runtime, &IID_ICorProfilerInfo5);
    char *paths = strdupa(getenv("INNERS"));
    for (char *path; (path = strsep(&paths, ":"));) {
        const GUID *iid = told("picky") ? &IID_IClassFactory : &IID_ICorProfilerCallback4;
        if (FAILED(CC_CALL(factory_of(path), CreateInstance, NULL, iid, (void **)&inners[count])))
            continue;
        HRESULT result =
            CC_CALL(inners[count], Initialize, told("proxy") ? (IUnknown *)&proxy : runtime);
        if (FAILED(result) && told("strict"))
            return result;
        count += SUCCEEDED(result);
        uint32_t mask = 0;
        CC_CALL(info, GetEventMask, &mask);
        merged |= mask;
    }
    return CC_CALL(info, SetEventMask, merged | (told("gc") ? COR_PRF_MONITOR_GC : 0));
}

static void throw_to(void *inner)
{
    CC_CALL((ICorProfilerCallback4 *)inner, ExceptionThrown, 0);
    passed_on++;
}

static void *throw_on_thread(void *inner)
{
    throw_to(inner);
    return NULL;
}

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID object)
{
    for (size_t i = 0; i < count; i++) {
        pthread_t thread;
        if (told("thread") && pthread_create(&thread, NULL, throw_on_thread, inners[i]) == 0)
            pthread_join(thread, NULL);
        else if (told("catch"))
            call_and_catch(throw_to, inners[i]);
        else
            throw_to(inners[i]);
    }
    if (told("sleep"))
        usleep(300 * 1000);
    return S_OK;
}

static HRESULT object_references(ICorProfilerCallback11 *self, ObjectID object, ClassID class,
                                 uint32_t length, ObjectID *references)
{
    for (size_t i = 0; i < count; i++)
        CC_CALL(inners[i], ObjectReferences, object, class, length, references);
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ExceptionThrown = exception_thrown;
    subject->callbacks.ObjectReferences = (void *)object_references;
}

/* The build gives subject.c's function this name. */
#undef DllGetClassObject
get_class_object get_own_factory;

CC_EXPORT HRESULT DllGetClassObject(const GUID *clsid, const GUID *iid, void **object)
{
    if (!told("choose"))
        return get_own_factory(clsid, iid, object);
    *object = factory_of(strsep(&(char *){strdupa(getenv("INNERS"))}, ":"));
    return S_OK;
}
