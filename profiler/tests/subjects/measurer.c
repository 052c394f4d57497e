/* Asks for every output whose size the app decides, in the callbacks where a profiler would. At
 * Shutdown it prints "size METHOD.OUTPUT N" with the greatest that each has had. */
#include <pthread.h>
#include <stdio.h>

#include "base/buffer.h"
#include "measurer/measure.h"

static uint64_t outputs[4 * ROOM];
void *const spare = outputs;

static ICorProfilerInfo14 *info;
static pthread_mutex_t lock;
static struct {
    const char *output;
    uint32_t size;
} greatest[256];

void note(const char *output, HRESULT result, const uint32_t *size)
{
    for (size_t i = 0; SUCCEEDED(result) && *size > 0 && i < CC_LENGTH(greatest); i++) {
        if (!greatest[i].output || greatest[i].output == output) {
            greatest[i].output = output;
            greatest[i].size = *size > greatest[i].size ? *size : greatest[i].size;
            return;
        }
    }
}

static void enter(void)
{
    pthread_mutex_lock(&lock);
}

static HRESULT leave(void)
{
    pthread_mutex_unlock(&lock);
    return S_OK;
}

/* The framework and the runner are large too, but are in every scenario. */
static bool is_provoking(ModuleID module)
{
    static const WCHAR *const usual[] = {u"System.", u"Corcheck.", u"Scenarios."};
    WCHAR name[16] = {0};
    void *opened = NULL;
    if (CC_CALL(info, GetModuleMetaData, module, 0, &IID_IMetaDataImport2, &opened) != S_OK)
        return false;
    IMetaDataImport2 *import = opened;
    CC_CALL(import, GetScopeProps, name, CC_LENGTH(name), NULL, NULL);
    CC_RELEASE(import);
    for (size_t i = 0; i < CC_LENGTH(usual); i++) {
        if (memcmp(name, usual[i], 7 * sizeof *name) == 0)
            return false;
    }
    return true;
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    void *import = NULL;
    if (FAILED(status) || !is_provoking(module))
        return S_OK;
    enter();
    MEASURE(info, GetModuleInfo, name, module, spare, ROOM, &size, spare, spare);
    MEASURE(info, GetModuleInfo2, name, module, spare, ROOM, &size, spare, spare, spare);
    CC_CALL(info, GetModuleMetaData, module, CC_OPEN_FOR_READ, &IID_IMetaDataImport2, &import);
    measure_metadata(import);
    CC_RELEASE((IUnknown *)import);
    return leave();
}

static HRESULT symbols_updated(ICorProfilerCallback11 *self, ModuleID module)
{
    (void)self;
    enter();
    MEASURE(info, ReadInMemorySymbols, bytes, module, 0, spare, ROOM, &size);
    return leave();
}

static HRESULT assembly_loaded(ICorProfilerCallback11 *self, AssemblyID assembly, HRESULT status)
{
    (void)self, (void)status;
    enter();
    MEASURE(info, GetAssemblyInfo, name, assembly, ROOM, &size, spare, spare, spare);
    return leave();
}

static HRESULT allocated(ICorProfilerCallback11 *self, ObjectID object, ClassID class)
{
    (void)self;
    uint32_t rank = 0;
    enter();
    if (CC_CALL(info, IsArrayClass, class, spare, spare, &rank) == S_OK) {
        HRESULT result = CC_CALL(info, GetArrayObjectInfo, object, rank, spare, spare, spare);
        note("GetArrayObjectInfo.lengths", result, &rank);
        note("GetArrayObjectInfo.lower_bounds", result, &rank);
    } else {
        MEASURE(info, GetClassIDInfo2, type_arguments, class, spare, spare, spare, ROOM, &size,
                spare);
        uint32_t fields = 0;
        note("Info.GetClassLayout.fields",
             CC_CALL(info, GetClassLayout, class, spare, ROOM, &fields, spare), &fields);
    }
    return leave();
}

static HRESULT compiled(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                        BOOL safe)
{
    (void)self, (void)status, (void)safe;
    CodeAddress start = 0;
    enter();
    MEASURE(info, GetFunctionInfo2, type_arguments, function, 0, spare, spare, spare, ROOM, &size,
            spare);
    MEASURE(info, GetILToNativeMapping, map, function, ROOM, &size, spare);
    MEASURE(info, GetILToNativeMapping2, map, function, 0, ROOM, &size, spare);
    CC_CALL(info, GetNativeCodeStartAddresses, function, 0, 1, spare, &start);
    if (start)
        MEASURE(info, GetILToNativeMapping3, map, start, ROOM, &size, spare);
    return leave();
}

static HRESULT dynamic_compiled(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                                BOOL safe)
{
    (void)self, (void)status, (void)safe;
    enter();
    MEASURE(info, GetDynamicFunctionInfo, name, function, spare, spare, spare, ROOM, &size, spare);
    MEASURE(info, GetDynamicFunctionInfo, signature, function, spare, spare, &size, ROOM, spare,
            spare);
    return leave();
}

static HRESULT provider_created(ICorProfilerCallback11 *self, ProviderID provider)
{
    (void)self;
    enter();
    MEASURE(info, EventPipeGetProviderInfo, name, provider, ROOM, &size, spare);
    return leave();
}

#define ENUMERATE(type, method, output)                                                            \
    do {                                                                                           \
        __typeof__(type) *list = NULL;                                                             \
        if (SUCCEEDED(CC_CALL(info, method, &list))) {                                             \
            MEASURE(list, Next, output, ROOM, spare, &size);                                       \
            CC_RELEASE(list);                                                                      \
        }                                                                                          \
    } while (0)

static HRESULT collection_started(ICorProfilerCallback11 *self, int32_t count,
                                  const BOOL *collected, COR_PRF_GC_REASON reason)
{
    (void)self, (void)count, (void)collected, (void)reason;
    enter();
    MEASURE(info, GetGenerationBounds, ranges, ROOM, &size, spare);
    ENUMERATE(ICorProfilerThreadEnum, EnumThreads, threads);
    return leave();
}

static uintptr_t map_function(FunctionID function, BOOL *hook)
{
    ModuleID module = 0;
    CC_CALL(info, GetFunctionInfo, function, NULL, &module, NULL);
    *hook = module && is_provoking(module);
    return function;
}

static void entered(uintptr_t function, HookInfo hook)
{
    uint32_t size = ROOM;
    enter();
    HRESULT result = CC_CALL(info, GetFunctionEnter3Info, function, hook, spare, &size, spare);
    note("GetFunctionEnter3Info.arguments", result,
         &((COR_PRF_FUNCTION_ARGUMENT_INFO *)spare)->count);
    leave();
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    const COR_PRF_MONITOR mask =
        COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_ASSEMBLY_LOADS |
        COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_MONITOR_OBJECT_ALLOCATED |
        COR_PRF_ENABLE_OBJECT_ALLOCATED | COR_PRF_MONITOR_ENTERLEAVE |
        COR_PRF_ENABLE_FUNCTION_ARGS | COR_PRF_HIGH_BASIC_GC |
        COR_PRF_HIGH_IN_MEMORY_SYMBOLS_UPDATED | COR_PRF_HIGH_MONITOR_EVENT_PIPE;
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock, &recursive);
    info = subject_query(runtime, &IID_ICorProfilerInfo14);
    CC_CALL(info, SetEventMask2, (uint32_t)mask, (uint32_t)(mask >> 32));
    CC_CALL(info, SetFunctionIDMapper, map_function);
    return CC_CALL(info, SetEnterLeaveFunctionHooks3WithInfo, entered, NULL, NULL);
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    enter();
    ENUMERATE(ICorProfilerModuleEnum, EnumModules, modules);
    ENUMERATE(ICorProfilerFunctionEnum, EnumJITedFunctions, functions);
    ENUMERATE(ICorProfilerObjectEnum, EnumerateNonGCObjects, objects);
    for (size_t i = 0; i < CC_LENGTH(greatest) && greatest[i].output; i++)
        printf("size %s %u\n", greatest[i].output, greatest[i].size);
    fflush(stdout);
    return leave();
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    ICorProfilerCallback11Vtbl *on = &subject->callbacks;
    on->Initialize = initialize;
    on->Shutdown = shut_down;
    on->ModuleLoadFinished = module_loaded;
    on->ModuleInMemorySymbolsUpdated = symbols_updated;
    on->AssemblyLoadFinished = assembly_loaded;
    on->ObjectAllocated = allocated;
    on->JITCompilationFinished = compiled;
    on->DynamicMethodJITCompilationFinished = dynamic_compiled;
    on->EventPipeProviderCreated = provider_created;
    on->GarbageCollectionStarted = collection_started;
}
