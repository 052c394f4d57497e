/* A subject that aborts at any answer that the real runtime could not give it. The variable WITNESS
 * chooses what it asks. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "minimal/subject.h"

#define MUST(truth)                                                                                \
    do {                                                                                           \
        if (!(truth)) {                                                                            \
            fprintf(stderr, "impossible: not %s\n", #truth);                                       \
            abort();                                                                               \
        }                                                                                          \
    } while (0)
#define MUST_ANSWER(...) MUST(CC_CALL(__VA_ARGS__) == S_OK)

enum {
    ROOM = 250,
    UNTOUCHED = 0x55
};

static ICorProfilerInfo14 *info;
static ModuleID core_library;

static bool asks(const char *topic)
{
    return strcmp(getenv("WITNESS"), topic) == 0;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    /* It stands for a race of the subject's own, which the undisturbed run has won. */
    MUST(!asks("unlucky") || strcmp(getenv("CORCHECK_INJECT"), "older-info") != 0);
    /* An older runtime is another kind of injection. */
    info = subject_query(runtime, &IID_ICorProfilerInfo14);
    if (!info)
        return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
    COR_PRF_MONITOR mask = COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_EXCEPTIONS |
                           COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_ENABLE_STACK_SNAPSHOT |
                           COR_PRF_HIGH_BASIC_GC | (asks("versions") ? COR_PRF_ENABLE_REJIT : 0);
    MUST_ANSWER(info, SetEventMask2, (uint32_t)mask, (uint32_t)(mask >> 32));
    return S_OK;
}

/* The runtime stores the mask before it waits for a background collection. */
static HRESULT attach(ICorProfilerCallback11 *self, IUnknown *runtime, const uint8_t *data,
                      uint32_t size)
{
    uint32_t mask;
    info = subject_query(runtime, &IID_ICorProfilerInfo14);
    if (!info)
        return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
    CC_CALL(info, SetEventMask, COR_PRF_MONITOR_GC);
    MUST_ANSWER(info, GetEventMask, &mask);
    MUST(mask == COR_PRF_MONITOR_GC);
    return S_OK;
}

static void check_known_metadata(IMetaDataImport *metadata)
{
    WCHAR name[ROOM];
    mdToken object, types[1];
    uint32_t count;
    MUST_ANSWER(metadata, FindTypeDefByName, u"System.Object", 0, &object);
    MUST_ANSWER(metadata, GetTypeDefProps, object, name, ROOM, &count, NULL, NULL);
    void *cursor = NULL;
    HRESULT first = CC_CALL(metadata, EnumTypeDefs, &cursor, types, 1, &count);
    MUST(first == S_OK || first == E_OUTOFMEMORY);
    if (first == S_OK)
        MUST_ANSWER(metadata, EnumTypeDefs, &cursor, types, 1, &count);
    CC_CALL(metadata, CloseEnum, cursor);
}

static void check_second_definitions(IMetaDataEmit *emit)
{
    static const uint8_t locals[] = {0x07, 3, 0x03, 0x1c, 0x0d};
    mdToken token;
    if (CC_CALL(emit, DefineTypeRefByName, 1, u"Witness.Type", &token) == S_OK)
        MUST(SUCCEEDED(CC_CALL(emit, DefineTypeRefByName, 1, u"Witness.Type", &token)));
    if (CC_CALL(emit, GetTokenFromSig, locals, sizeof locals, &token) == S_OK)
        MUST(SUCCEEDED(CC_CALL(emit, GetTokenFromSig, locals, sizeof locals, &token)));
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    if (core_library || !asks("known"))
        return S_OK;
    core_library = module;
    WCHAR name[ROOM];
    uint32_t length;
    AssemblyID assembly;
    AppDomainID domain;
    IMethodMalloc *allocator;
    MUST_ANSWER(info, GetModuleInfo, module, NULL, ROOM, &length, name, &assembly);
    MUST_ANSWER(info, GetAssemblyInfo, assembly, ROOM, &length, name, &domain, &module);
    MUST(length == sizeof "System.Private.CoreLib");
    MUST_ANSWER(info, GetILFunctionBodyAllocator, module, &allocator);
    CC_RELEASE(allocator);

    void *import, *emit;
    HRESULT first = CC_CALL(info, GetModuleMetaData, module, 0, &IID_IMetaDataImport, &import);
    MUST(first == S_OK || first == E_OUTOFMEMORY);
    if (first != S_OK)
        return S_OK;
    MUST_ANSWER(info, GetModuleMetaData, module, CC_OPEN_FOR_WRITE, &IID_IMetaDataEmit, &emit);
    check_known_metadata(import);
    check_second_definitions(emit);
    CC_RELEASE((IUnknown *)emit);
    CC_RELEASE((IUnknown *)import);
    return S_OK;
}

static HRESULT check_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                           const uint8_t *registers, void *frames)
{
    FunctionID found;
    if (function) {
        MUST_ANSWER(info, GetFunctionFromIP, ip, &found);
        ++*(unsigned *)frames;
    }
    return S_OK;
}

static void check_object_and_stack(ObjectID object)
{
    ClassID class;
    uint32_t size;
    unsigned frames = 0;
    COR_PRF_GC_GENERATION_RANGE range;
    MUST_ANSWER(info, GetClassFromObject, object, &class);
    MUST_ANSWER(info, GetClassIDInfo2, class, NULL, NULL, NULL, 0, NULL, NULL);
    MUST_ANSWER(info, GetObjectSize, object, &size);
    MUST_ANSWER(info, GetObjectGeneration, object, &range);
    HRESULT walked = CC_CALL(info, DoStackSnapshot, 0, check_frame, 0, &frames, NULL, 0);
    MUST(walked == S_OK ? frames > 1 : walked == E_FAIL && frames == 1);
}

/* Asks for the size, and fills an array of that size. If the list has grown, a second try must get
 * all of it. `ASK` is a call with `room`, `count` and `array`. */
#define CHECK_GROWTH(type, too_short, ASK)                                                         \
    do {                                                                                           \
        type entries[ROOM], before[ROOM], *array = NULL;                                           \
        uint32_t room = 0, count = 0;                                                              \
        if (FAILED(ASK) || count == 0)                                                             \
            break;                                                                                 \
        memset(entries, UNTOUCHED, sizeof entries);                                                \
        memcpy(before, entries, sizeof entries);                                                   \
        room = count, array = entries;                                                             \
        HRESULT result = ASK;                                                                      \
        if (result == E_FAIL || (result == S_OK && count <= room))                                 \
            break;                                                                                 \
        MUST(may_grow &&result == (too_short) && count > room);                                    \
        uint32_t written = SUCCEEDED(result) ? room : 0, grown = count;                            \
        MUST(memcmp(entries + written, before, sizeof(type)) == 0);                                \
        MUST(written == 0 || memcmp(entries + written - 1, before, sizeof(type)) != 0);            \
        room = count;                                                                              \
        result = ASK;                                                                              \
        MUST(result == E_FAIL || (result == S_OK && count == grown));                              \
        MUST(result == E_FAIL || memcmp(entries + count - 1, before, sizeof(type)) != 0);          \
    } while (0)

static void check_heap(bool may_grow)
{
    CHECK_GROWTH(COR_PRF_GC_GENERATION_RANGE, S_OK,
                 CC_CALL(info, GetGenerationBounds, room, &count, array));
    CHECK_GROWTH(COR_PRF_NONGC_HEAP_RANGE, S_OK,
                 CC_CALL(info, GetNonGCHeapBounds, room, &count, array));
}

static void check_code(FunctionID function, bool may_grow)
{
    CHECK_GROWTH(CodeAddress, E_INSUFFICIENT_BUFFER,
                 CC_CALL(info, GetNativeCodeStartAddresses, function, 0, room, &count, array));
}

static HRESULT thrown(ICorProfilerCallback11 *self, ObjectID object)
{
    if (asks("known"))
        check_object_and_stack(object);
    if (asks("lists"))
        check_heap(true);
    if (asks("insistent")) {
        ICorProfilerThreadEnum *threads;
        for (int tries = 1; FAILED(CC_CALL(info, EnumThreads, &threads)); tries++)
            MUST(tries < 100);
        CC_RELEASE(threads);
    }
    if (asks("refused")) {
        mdMethodDef method = 0x06000001;
        MUST(CC_CALL(info, RequestReJIT, 1, &(ModuleID){0}, &method) != E_OUTOFMEMORY);
        MUST(CC_CALL(info, EnumThreads, NULL) == E_INVALIDARG);
    }
    return S_OK;
}

static HRESULT compiled(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                        BOOL safe)
{
    uint32_t count;
    if (!asks("known"))
        return S_OK;
    MUST_ANSWER(info, GetCodeInfo2, function, 0, &count, NULL);
    MUST_ANSWER(info, GetILToNativeMapping, function, 0, &count, NULL);
    check_code(function, false);
    return S_OK;
}

static HRESULT collected(ICorProfilerCallback11 *self)
{
    ThreadID thread;
    if (asks("known")) {
        MUST_ANSWER(info, GetCurrentThreadID, &thread);
        check_heap(false);
    }
    return S_OK;
}

static pthread_t worker;
static atomic_bool has_worker, has_asked;

static void *check_versions(void *subject)
{
    FunctionID function = (FunctionID)subject;
    ModuleID module;
    mdMethodDef method;
    const bool may_grow = true;
    MUST_ANSWER(info, GetFunctionInfo, function, NULL, &module, &method);
    MUST_ANSWER(info, RequestReJIT, 1, &module, &method);
    CHECK_GROWTH(ReJITID, S_FALSE,
                 (has_asked = room > 0, CC_CALL(info, GetReJITIDs, function, room, &count, array)));
    has_asked = true;
    return NULL;
}

/* A P/Invoke has no IL, and never gets to another tier. */
static bool has_il(FunctionID function)
{
    ModuleID module;
    mdToken method;
    const uint8_t *body;
    return CC_CALL(info, GetFunctionInfo, function, NULL, &module, &method) == S_OK &&
           CC_CALL(info, GetILFunctionBody, module, method, &body, NULL) == S_OK;
}

static HRESULT searching(ICorProfilerCallback11 *self, FunctionID function)
{
    if (asks("lists"))
        check_code(function, has_il(function));
    if (asks("versions") && !atomic_exchange(&has_worker, true)) {
        MUST(pthread_create(&worker, NULL, check_versions, (void *)function) == 0);
        while (!has_asked)
            usleep(1000);
        usleep(100000); /* for the worker's call to begin while the ReJIT is still to come */
    }
    return S_OK;
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    if (has_worker)
        pthread_join(worker, NULL);
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    subject->callbacks.Initialize = initialize;
    subject->callbacks.InitializeForAttach = attach;
    subject->callbacks.ModuleLoadFinished = module_loaded;
    subject->callbacks.ExceptionThrown = thrown;
    subject->callbacks.JITCompilationFinished = compiled;
    subject->callbacks.GarbageCollectionFinished = collected;
    subject->callbacks.ExceptionSearchFunctionEnter = searching;
    subject->callbacks.Shutdown = shut_down;
}
