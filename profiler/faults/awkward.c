/* Habits that today's runtime happens to forgive, and that a legal but awkward one does not. */
#include <stdatomic.h>

#include "base/buffer.h"
#include "faults/fault.h"
#include "log/modules.h"
#include "log/visit.h"

static void count_frozen_ranges(ICorProfilerInfo14 *info)
{
    uint32_t count;
    CC_CALL(info, GetNonGCHeapBounds, 0, &count, NULL);
}

static void query_and_count(bool tests_result)
{
    void *info = NULL;
    HRESULT result = CC_CALL(cc_runtime, QueryInterface, &IID_ICorProfilerInfo14, &info);
    if (tests_result && FAILED(result))
        return;
    count_frozen_ranges(info);
    CC_RELEASE((ICorProfilerInfo14 *)info);
}

static HRESULT assume_query_succeeds(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    if (cc_fault_strikes())
        query_and_count(cc_near_miss);
    return S_OK;
}

static HRESULT cast_without_query(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    if (!cc_fault_strikes())
        return S_OK;
    if (cc_near_miss)
        query_and_count(true);
    else
        count_frozen_ranges((ICorProfilerInfo14 *)cc_runtime);
    return S_OK;
}

/* Every module of an app's that it has met had a type, so it takes any success for one. */
static HRESULT read_last_type(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    void *object = NULL, *cursor = NULL;
    mdToken types[8];
    uint32_t count = 0;
    const cc_module *loaded = SUCCEEDED(status) ? cc_module_of(module) : NULL;
    if (!loaded || !loaded->app || !cc_fault_strikes() ||
        CC_CALL(cc_runtime, GetModuleMetaData, module, CC_OPEN_FOR_READ, &IID_IMetaDataImport,
                &object) != S_OK)
        return S_OK;
    IMetaDataImport *metadata = object;
    HRESULT result = CC_CALL(metadata, EnumTypeDefs, &cursor, types, CC_LENGTH(types), &count);
    if (cc_near_miss ? result == S_OK : SUCCEEDED(result))
        CC_CALL(metadata, IsValidToken, types[count - 1]);
    CC_CALL(metadata, CloseEnum, cursor);
    CC_RELEASE(metadata);
    return S_OK;
}

static const BOOL *_Atomic collected_generations;
static atomic_uint full_collections;

static HRESULT note_generations(ICorProfilerCallback11 *self, int32_t count, const BOOL *collected,
                                COR_PRF_GC_REASON reason)
{
    (void)self, (void)reason;
    static BOOL copy[3];
    if ((size_t)count < CC_LENGTH(copy))
        return S_OK;
    memcpy(copy, collected, sizeof copy);
    collected_generations = cc_near_miss ? copy : collected;
    return S_OK;
}

static HRESULT count_if_full(ICorProfilerCallback11 *self)
{
    (void)self;
    const BOOL *collected = collected_generations;
    if (collected && cc_fault_strikes())
        full_collections += collected[2] != 0;
    return S_OK;
}

static const cc_fault faults[] = {
    {"assume-newest-info", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionSearchCatcherFound = assume_query_succeeds},
    {"cast-info-without-query", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionSearchCatcherFound = cast_without_query},
    {"take-s-false-for-s-ok", COR_PRF_MONITOR_MODULE_LOADS,
     .on.ModuleLoadFinished = read_last_type},
    {"keep-callback-buffer", COR_PRF_HIGH_BASIC_GC, .on.GarbageCollectionStarted = note_generations,
     .on.GarbageCollectionFinished = count_if_full},
    {0},
};
CC_REGISTER_FAULTS(faults)
