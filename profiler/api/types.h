/* The scalar types, results and structures that the API table refers to. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/token.h"

typedef int32_t HRESULT;
typedef int32_t BOOL;
typedef uint16_t WCHAR; /* UTF-16, unlike Linux's wchar_t */
typedef uint32_t mdToken, mdMethodDef, OSThreadID;
typedef uintptr_t AppDomainID, AssemblyID, ModuleID, ClassID, FunctionID, ReJITID, ThreadID;
typedef uintptr_t ContextID, ObjectID, GCHandleID, ObjectHandleID, RootID, ProviderID, EventID;
typedef uintptr_t Address, CodeAddress, FrameInfo, HookInfo;
typedef uint64_t SessionID;

#define S_OK ((HRESULT)0)
#define S_FALSE ((HRESULT)1)
#define E_NOTIMPL ((HRESULT)0x80004001)
#define E_NOINTERFACE ((HRESULT)0x80004002)
#define E_POINTER ((HRESULT)0x80004003)
#define E_FAIL ((HRESULT)0x80004005)
#define E_OUTOFMEMORY ((HRESULT)0x8007000E)
#define E_INVALIDARG ((HRESULT)0x80070057)
#define E_INSUFFICIENT_BUFFER ((HRESULT)0x8007007A)
#define CLASS_E_NOAGGREGATION ((HRESULT)0x80040110)
#define CLASS_E_CLASSNOTAVAILABLE ((HRESULT)0x80040111)
#define CORPROF_E_DATAINCOMPLETE ((HRESULT)0x80131351)
#define CORPROF_E_NOT_MANAGED_THREAD ((HRESULT)0x80131355)
#define CORPROF_E_CALL_ONLY_FROM_INIT ((HRESULT)0x80131356)
#define CORPROF_E_STACKSNAPSHOT_ABORTED ((HRESULT)0x80131361)
#define CORPROF_E_UNSUPPORTED_CALL_SEQUENCE ((HRESULT)0x80131363)
#define CORPROF_E_PROFILER_DETACHING ((HRESULT)0x80131367)
#define CORPROF_E_PROFILER_NOT_ATTACHABLE ((HRESULT)0x80131368)
#define CORPROF_E_PROFILER_ALREADY_ACTIVE ((HRESULT)0x8013136A)
#define CORPROF_E_CALLBACK3_REQUIRED ((HRESULT)0x8013136E)
#define CORPROF_E_UNSUPPORTED_FOR_ATTACHING_PROFILER ((HRESULT)0x8013136F)
#define CORPROF_E_IRREVERSIBLE_INSTRUMENTATION_PRESENT ((HRESULT)0x80131370)
#define CORPROF_E_IMMUTABLE_FLAGS_SET ((HRESULT)0x80131372)
#define CORPROF_E_PROFILER_NOT_YET_INITIALIZED ((HRESULT)0x80131373)
#define CORPROF_E_INCONSISTENT_WITH_FLAGS ((HRESULT)0x80131374)
#define CORPROF_E_PROFILER_CANCEL_ACTIVATION ((HRESULT)0x80131375)
#define CORPROF_E_CONCURRENT_GC_NOT_PROFILABLE ((HRESULT)0x80131376)
#define CORPROF_E_MODULE_IS_DYNAMIC ((HRESULT)0x8013137A)
#define CORPROF_E_REJIT_NOT_ENABLED ((HRESULT)0x8013137C)

#define SUCCEEDED(result) ((result) >= 0)
#define FAILED(result) ((result) < 0)

/* Calls a method of a COM object. */
#define CC_CALL(object, method, ...) ((object)->vtbl->method((object), __VA_ARGS__))
#define CC_RELEASE(object) ((void)(object)->vtbl->Release(object))

/* For GetModuleMetaData. */
enum {
    CC_OPEN_FOR_READ = 0,
    CC_OPEN_FOR_WRITE = 1
};

typedef uint64_t Duration; /* in nanoseconds; only our own events have one */

typedef struct GUID {
    uint32_t first;
    uint16_t second, third;
    uint8_t rest[8];
} GUID;

static inline bool cc_guid_equal(const GUID *a, const GUID *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

typedef struct COR_FIELD_OFFSET {
    mdToken field;
    uint32_t offset;
} COR_FIELD_OFFSET;

typedef struct ASSEMBLYMETADATA {
    uint16_t version[4]; /* major, minor, build, revision */
    WCHAR *locale;
    uint32_t locale_length;
    uint32_t *processors;
    uint32_t processor_count;
    void *systems;
    uint32_t system_count;
} ASSEMBLYMETADATA;

typedef struct COR_IL_MAP {
    uint32_t old_offset, new_offset;
    BOOL accurate;
} COR_IL_MAP;

typedef struct COR_PRF_FUNCTION_ARGUMENT_RANGE {
    Address start;
    uint32_t length;
} COR_PRF_FUNCTION_ARGUMENT_RANGE;

typedef struct COR_PRF_FUNCTION_ARGUMENT_INFO {
    uint32_t count, total_size;
    COR_PRF_FUNCTION_ARGUMENT_RANGE ranges[];
} COR_PRF_FUNCTION_ARGUMENT_INFO;

typedef struct COR_PRF_EVENTPIPE_PROVIDER_CONFIG {
    const WCHAR *name;
    uint64_t keywords;
    uint32_t level;
    const WCHAR *filter;
} COR_PRF_EVENTPIPE_PROVIDER_CONFIG;

typedef struct COR_PRF_FUNCTION {
    FunctionID function;
    ReJITID version;
} COR_PRF_FUNCTION;

typedef struct COR_PRF_METHOD {
    ModuleID module;
    mdMethodDef method;
} COR_PRF_METHOD;

typedef struct COR_PRF_GC_GENERATION_RANGE {
    uint32_t generation; /* 3 is the large-object heap, and 4 the pinned one */
    ObjectID start;
    uintptr_t length, reserved;
} COR_PRF_GC_GENERATION_RANGE;

typedef struct COR_PRF_NONGC_HEAP_RANGE {
    ObjectID start;
    uintptr_t length, reserved;
} COR_PRF_NONGC_HEAP_RANGE;

/* Passed by address only, and not looked into. */
typedef struct COR_DEBUG_IL_TO_NATIVE_MAP COR_DEBUG_IL_TO_NATIVE_MAP;
typedef struct COR_PRF_CODE_INFO COR_PRF_CODE_INFO;
typedef struct COR_PRF_EVENT_DATA COR_PRF_EVENT_DATA;
typedef struct COR_PRF_EVENTPIPE_PARAM_DESC COR_PRF_EVENTPIPE_PARAM_DESC;
typedef struct COR_PRF_EX_CLAUSE_INFO COR_PRF_EX_CLAUSE_INFO;
typedef struct COR_PRF_FILTER_DATA COR_PRF_FILTER_DATA;
