/* A rewriter that is aimed at methods by their tokens, as a set-up command would aim it. It gives
 * each its own code under a new header.
 *
 * AIMED_MODULE is a part of the module's path, and AIMED_AT lists tokens in decimal, each between
 * commas. AIMED_WHEN is `load`, `jit`, or `rejit`, which its own thread requests once a method has
 * been compiled. AIMED_CRASH, AIMED_HANG, AIMED_INVALID and AIMED_UNRESOLVED list the methods that
 * come to that harm. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "minimal/subject.h"
#include "os/thread.h"

enum {
    LONGEST_NAME = 1024,
    FIRST_METHOD = 0x06000001,
    MOST_METHODS = 1 << 16,
    FAT_HEADER = 12,
};

static ICorProfilerInfo12 *info;
static _Atomic ModuleID target;

static bool when(const char *moment)
{
    const char *set = getenv("AIMED_WHEN");
    return set && strcmp(set, moment) == 0;
}

static bool lists(const char *setting, mdMethodDef method)
{
    char item[16];
    (void)snprintf(item, sizeof item, ",%u,", (unsigned)method);
    const char *list = getenv(setting);
    return list && strstr(list, item);
}

/* Casts null to a type that does not exist, and throws it. */
static uint8_t *unresolved_body(uint32_t *size)
{
    void *opened;
    mdToken type = 0;
    if (SUCCEEDED(CC_CALL(info, GetModuleMetaData, target, 1, &IID_IMetaDataEmit, &opened))) {
        CC_CALL((IMetaDataEmit *)opened, DefineTypeRefByName, 0x23000001, u"No.Such", &type);
        CC_RELEASE((IMetaDataEmit *)opened);
    }
    uint8_t code[] = {7 << 2 | 2, 0x14, 0x74, 0, 0, 0, 0, 0x7a};
    memcpy(code + 3, &type, sizeof type);
    uint8_t *body = malloc(*size = sizeof code);
    return body ? memcpy(body, code, sizeof code) : NULL;
}

/* Free it afterwards. */
static uint8_t *new_body(mdMethodDef method, uint32_t *size)
{
    const uint8_t *old;
    if (!lists("AIMED_AT", method) ||
        FAILED(CC_CALL(info, GetILFunctionBody, target, method, &old, size)))
        return NULL;
    if (lists("AIMED_CRASH", method))
        abort();
    while (lists("AIMED_HANG", method))
        pause();
    if (lists("AIMED_UNRESOLVED", method))
        return unresolved_body(size);
    bool is_tiny = (*old & 3) == 2;
    const uint32_t fat[] = {0x00083003, *size - 1, 0};
    uint8_t *body = malloc(*size + FAT_HEADER);
    if (!body)
        return NULL;
    memcpy(body, fat, sizeof fat);
    memcpy(body + (is_tiny ? FAT_HEADER : 0), old + is_tiny, *size - is_tiny);
    *size += is_tiny ? FAT_HEADER - 1 : 0;
    uint16_t maxstack;
    memcpy(&maxstack, body + 2, sizeof maxstack);
    maxstack = maxstack == UINT16_MAX ? maxstack - 1 : maxstack + 1;
    memcpy(body + 2, &maxstack, sizeof maxstack);
    if (lists("AIMED_INVALID", method))
        body[FAT_HEADER] = 0x26; /* pop */
    return body;
}

static void replace(mdMethodDef method)
{
    uint32_t size;
    IMethodMalloc *allocator;
    uint8_t *body = new_body(method, &size);
    if (body && SUCCEEDED(CC_CALL(info, GetILFunctionBodyAllocator, target, &allocator))) {
        void *copy = CC_CALL(allocator, Alloc, size);
        CC_RELEASE(allocator);
        if (copy)
            CC_CALL(info, SetILFunctionBody, target, method, memcpy(copy, body, size));
    }
    free(body);
}

static atomic_bool is_seen[MOST_METHODS], is_requested[MOST_METHODS], stopping;
static pthread_t requester;

static void *request_late(void *unused)
{
    for (; !stopping; usleep(20000)) {
        for (mdMethodDef row = 0, method; row < MOST_METHODS; row++) {
            ModuleID module = target;
            method = FIRST_METHOD + row;
            if (is_seen[row] && !atomic_exchange(&is_requested[row], true))
                CC_CALL(info, RequestReJIT, 1, &module, &method);
        }
    }
    return unused;
}

static HRESULT module_loaded(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    WCHAR name[LONGEST_NAME] = {0};
    char narrow[LONGEST_NAME] = {0};
    const char *wanted = getenv("AIMED_MODULE");
    uint32_t length;
    if (FAILED(status) || !wanted ||
        FAILED(CC_CALL(info, GetModuleInfo, module, NULL, LONGEST_NAME, &length, name, NULL)))
        return S_OK;
    for (size_t i = 0; i + 1 < sizeof narrow; i++)
        narrow[i] = (char)name[i];
    if (!strstr(narrow, wanted))
        return S_OK;
    target = module;
    for (mdMethodDef row = 0; when("load") && row < MOST_METHODS; row++)
        replace(FIRST_METHOD + row);
    return S_OK;
}

static bool find_method(FunctionID function, mdToken *method)
{
    ModuleID module;
    return SUCCEEDED(CC_CALL(info, GetFunctionInfo, function, NULL, &module, method)) &&
           module == target && *method - FIRST_METHOD < MOST_METHODS;
}

static HRESULT compilation_started(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    mdToken method;
    if (when("jit") && find_method(function, &method) &&
        !atomic_exchange(&is_seen[method - FIRST_METHOD], true))
        replace(method);
    return S_OK;
}

static HRESULT compiled(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                        BOOL safe)
{
    (void)self, (void)status, (void)safe;
    mdToken method;
    if (find_method(function, &method))
        is_seen[method - FIRST_METHOD] = true;
    return S_OK;
}

static HRESULT get_parameters(ICorProfilerCallback11 *self, ModuleID module, mdMethodDef method,
                              ICorProfilerFunctionControl *control)
{
    (void)self, (void)module;
    uint32_t size;
    uint8_t *body = new_body(method, &size);
    if (body)
        CC_CALL(control, SetILFunctionBody, size, body);
    free(body);
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    info = subject_query(runtime, &IID_ICorProfilerInfo12);
    uint32_t mask = COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_JIT_COMPILATION |
                    COR_PRF_DISABLE_INLINING | (when("rejit") ? COR_PRF_ENABLE_REJIT : 0);
    if (!info || FAILED(CC_CALL(info, SetEventMask, mask)))
        return E_FAIL;
    return when("rejit") && pthread_create(&requester, NULL, request_late, NULL) != 0 ? E_FAIL
                                                                                      : S_OK;
}

static HRESULT shut_down(ICorProfilerCallback11 *self)
{
    (void)self;
    stopping = true;
    if (when("rejit"))
        pthread_join(requester, NULL);
    CC_RELEASE(info);
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.Shutdown = shut_down;
    subject->callbacks.ModuleLoadFinished = module_loaded;
    subject->callbacks.JITCompilationStarted = compilation_started;
    subject->callbacks.JITCompilationFinished = compiled;
    subject->callbacks.GetReJITParameters = get_parameters;
}
