/* Asks for types, static fields and old objects, in the way that ASKER names. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "minimal/subject.h"

enum {
    FIRST_TYPE = 0x02000002,
    WEAK_HANDLE = 1,
    PINNED_HANDLE = 3,
};

static ICorProfilerInfo13 *info;
static ModuleID core_library;

typedef struct method {
    ClassID class;
    ModuleID module;
    mdToken token;
} method;

static bool told(const char *word)
{
    const char *words = getenv("ASKER");
    return words && strstr(words, word);
}

static void on_own_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) == 0)
        pthread_join(thread, NULL);
}

static void ask_for_class(ModuleID module, mdToken type)
{
    ClassID class;
    CC_CALL(info, GetClassFromToken, module, type, &class);
    CC_CALL(info, GetClassFromTokenAndTypeArgs, module, type, 0, NULL, &class);
    dprintf(1, "asked\n");
}

static HRESULT module_load_started(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self;
    core_library = core_library ? core_library : module;
    if (told("ModuleLoadStarted") && told("start-up") == (module == core_library))
        ask_for_class(module, FIRST_TYPE);
    return S_OK;
}

/* A type of the core library needs no other assembly, so the app outlives this on any version. */
static HRESULT module_load_finished(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)status;
    if (told("ModuleLoadFinished") && told("start-up") == (module == core_library))
        ask_for_class(core_library, FIRST_TYPE);
    return S_OK;
}

static void *ask_for_known(void *argument)
{
    const method *known = argument;
    mdToken type;
    FunctionID function;
    if (SUCCEEDED(CC_CALL(info, GetClassIDInfo, known->class, NULL, &type)))
        ask_for_class(known->module, type);
    CC_CALL(info, GetFunctionFromTokenAndTypeArgs, known->module, known->token, known->class, 0,
            NULL, &function);
    return NULL;
}

static HRESULT compilation_started(ICorProfilerCallback11 *self, FunctionID function, BOOL blocking)
{
    (void)self, (void)blocking;
    static bool done;
    method known;
    if (done ||
        FAILED(
            CC_CALL(info, GetFunctionInfo, function, &known.class, &known.module, &known.token)) ||
        known.class == 0 || known.module == core_library)
        return S_OK;
    done = true;
    if (told("known"))
        on_own_thread(ask_for_known, &known);
    if (told("JITCompilationStarted"))
        ask_for_class(core_library, FIRST_TYPE);
    return S_OK;
}

static void ask_for_thread_static(void)
{
    ThreadID thread;
    IMetaDataImport2 *metadata;
    mdToken type, field;
    ClassID class;
    void *address;
    if (FAILED(CC_CALL(info, GetModuleMetaData, core_library, CC_OPEN_FOR_READ,
                       &IID_IMetaDataImport2, (void **)&metadata)))
        return;
    if (SUCCEEDED(CC_CALL(metadata, FindTypeDefByName, u"System.Threading.Thread", 0, &type)) &&
        SUCCEEDED(CC_CALL(metadata, FindField, type, u"t_currentThread", NULL, 0, &field)) &&
        SUCCEEDED(CC_CALL(info, GetClassFromToken, core_library, type, &class)) &&
        SUCCEEDED(CC_CALL(info, GetCurrentThreadID, &thread)) &&
        CC_CALL(info, GetThreadStaticAddress, class, field, thread, &address) == S_OK)
        dprintf(1, "asked\n");
    CC_RELEASE(metadata);
}

static ObjectID thrown;
static ObjectHandleID handle;

static HRESULT exception_thrown(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self;
    thrown = exception;
    CC_CALL(info, CreateHandle, exception, told("pinned") ? PINNED_HANDLE : WEAK_HANDLE, &handle);
    if (told("static-in-thrown"))
        ask_for_thread_static();
    return S_OK;
}

static void *collect(void *unused)
{
    info->vtbl->ForceGC(info);
    return unused;
}

static HRESULT catcher_found(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    if (told("static-in-search"))
        ask_for_thread_static();
    if (told("generation"))
        on_own_thread(collect, NULL);
    return S_OK;
}

static HRESULT follow_moves(ICorProfilerCallback11 *self, uint32_t count,
                            const ObjectID *old_starts, const ObjectID *new_starts,
                            const uintptr_t *lengths)
{
    (void)self;
    static bool has_moved;
    for (uint32_t i = 0; i < count && !has_moved; i++) {
        has_moved = thrown - old_starts[i] < lengths[i];
        thrown += has_moved ? new_starts[i] - old_starts[i] : 0;
    }
    return S_OK;
}

static HRESULT end_walk(ICorProfilerCallback11 *self, ObjectID object, ClassID class,
                        uint32_t count, const ObjectID *references)
{
    (void)self, (void)object, (void)class, (void)count, (void)references;
    return E_FAIL;
}

static HRESULT collection_finished(ICorProfilerCallback11 *self)
{
    (void)self;
    COR_PRF_GC_GENERATION_RANGE range;
    if (thrown == 0 || !told("generation"))
        return S_OK;
    if (told("refreshed"))
        CC_CALL(info, GetObjectIDFromHandle, handle, &thrown);
    CC_CALL(info, GetObjectGeneration, thrown, &range);
    dprintf(1, "asked\n");
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = subject_query(runtime, &IID_ICorProfilerInfo13);
    COR_PRF_MONITOR mask = COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_JIT_COMPILATION |
                           COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_HIGH_BASIC_GC;
    if (told("monitoring"))
        mask |= COR_PRF_MONITOR_GC;
    return CC_CALL(info, SetEventMask2, (uint32_t)mask, (uint32_t)(mask >> 32));
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ModuleLoadStarted = module_load_started;
    subject->callbacks.ModuleLoadFinished = module_load_finished;
    subject->callbacks.JITCompilationStarted = compilation_started;
    subject->callbacks.ExceptionThrown = exception_thrown;
    subject->callbacks.ExceptionSearchCatcherFound = catcher_found;
    subject->callbacks.GarbageCollectionFinished = collection_finished;
    if (told("following"))
        subject->callbacks.MovedReferences2 = follow_moves;
    if (told("unwalked"))
        subject->callbacks.ObjectReferences = end_walk;
}
