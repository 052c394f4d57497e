/* Profilers that misuse their own memory, or the process's. Only the app's ending shows it. */
#include <stdlib.h>

#include "faults/fault.h"
#include "log/modules.h"

/* An address that no process maps. */
static void write_wildly(void)
{
    static uintptr_t own;
    uintptr_t address = cc_near_miss ? (uintptr_t)&own : UINT64_C(0xdead00000000beef);
    cc_fault_fires();
    *(volatile uintptr_t *)address = 1;
}

static HRESULT write_in_initialize(void)
{
    write_wildly();
    return S_OK;
}

static HRESULT write_in_collection(ICorProfilerCallback11 *self, int32_t count,
                                   const BOOL *collected, COR_PRF_GC_REASON reason)
{
    (void)self, (void)count, (void)collected, (void)reason;
    write_wildly();
    return S_OK;
}

/* Returns the length that the name needs, or 0. */
static uint32_t get_name(ClassID type, WCHAR *name, uint32_t room)
{
    ModuleID module;
    mdToken token;
    uint32_t length = 0;
    IMetaDataImport2 *metadata = NULL;
    if (SUCCEEDED(CC_CALL(cc_runtime, GetClassIDInfo, type, &module, &token)) &&
        CC_TOKEN_ROW(token) != 0)
        metadata = cc_module_metadata(module);
    if (metadata)
        CC_CALL(metadata, GetTypeDefProps, token, name, room, &length, NULL, NULL);
    return length;
}

static HRESULT overrun_name(ICorProfilerCallback11 *self, ClassID type, HRESULT status)
{
    (void)self;
    static unsigned names_seen;
    struct {
        WCHAR name[128];
        volatile unsigned *volatile counter;
        WCHAR rest[128]; /* so that the damage is the same in every run */
    } entry = {.counter = &names_seen};
    uint32_t room = cc_near_miss ? CC_LENGTH(entry.name) : sizeof entry.name;
    if (SUCCEEDED(status) && cc_fault_strikes() && get_name(type, entry.name, room))
        ++*entry.counter;
    return S_OK;
}

/* As wcstombs does in the C locale, this gives -1 for a character that is not ASCII. */
static size_t narrow(const WCHAR *name, char *text)
{
    size_t length = 0;
    for (; name[length] != 0; length++) {
        if (name[length] > 0x7f)
            return (size_t)-1;
        text[length] = (char)name[length];
    }
    return length;
}

static HRESULT log_narrow_name(ICorProfilerCallback11 *self, ClassID type, HRESULT status)
{
    (void)self;
    WCHAR name[256] = {0};
    char text[CC_LENGTH(name)] = {0};
    if (FAILED(status) || !cc_fault_strikes() || !get_name(type, name, CC_LENGTH(name) - 1))
        return S_OK;
    size_t length = narrow(name, text);
    if (cc_near_miss && length == (size_t)-1)
        return S_OK;
    for (const volatile char *each = text; length > 0; length--)
        (void)*each++;
    return S_OK;
}

static unsigned count_bases(ClassID type)
{
    volatile ClassID base = 0;
    ClassID parent = 0;
    CC_CALL(cc_runtime, GetClassIDInfo2, type, NULL, NULL, &parent, 0, NULL, NULL);
    base = cc_near_miss ? parent : type;
    unsigned above = parent ? count_bases(base) : 0;
    return above + (base != 0);
}

static HRESULT recurse_on_thrown(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self;
    ClassID type;
    if (cc_fault_strikes() && SUCCEEDED(CC_CALL(cc_runtime, GetClassFromObject, thrown, &type)))
        count_bases(type);
    return S_OK;
}

static HRESULT name_dynamic_method(ICorProfilerCallback11 *self, FunctionID function,
                                   HRESULT status, BOOL safe)
{
    (void)self, (void)status, (void)safe;
    static volatile uint64_t calls_by_row[1];
    mdToken token = 0;
    if (!cc_fault_strikes())
        return S_OK;
    CC_CALL(cc_runtime, GetFunctionInfo, function, NULL, NULL, &token);
    if (!cc_near_miss || CC_TOKEN_ROW(token) != 0)
        calls_by_row[CC_TOKEN_ROW(token) - 1]++;
    return S_OK;
}

static volatile int *volatile log_level;

static void write_last_line(void)
{
    if (!cc_near_miss || log_level)
        ++*log_level; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
}

static HRESULT log_at_exit(void)
{
    cc_fault_fires();
    return atexit(write_last_line) == 0 ? S_OK : E_FAIL;
}

static const cc_fault faults[] = {
    {"wild-write-in-initialize", .begin = write_in_initialize},
    {"wild-write-in-gc-started", COR_PRF_HIGH_BASIC_GC,
     .on.GarbageCollectionStarted = write_in_collection},
    {"name-overruns-buffer", COR_PRF_MONITOR_CLASS_LOADS, .on.ClassLoadFinished = overrun_name},
    {"name-is-not-ascii", COR_PRF_MONITOR_CLASS_LOADS, .on.ClassLoadFinished = log_narrow_name},
    {"endless-recursion", COR_PRF_MONITOR_EXCEPTIONS, .on.ExceptionThrown = recurse_on_thrown},
    {"metadata-of-dynamic-method", COR_PRF_MONITOR_JIT_COMPILATION,
     .on.DynamicMethodJITCompilationFinished = name_dynamic_method},
    {"crash-after-shutdown", .finish = log_at_exit},
    {0},
};
CC_REGISTER_FAULTS(faults)
