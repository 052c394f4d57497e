/* A profiler that comes into one process twice, and leaves something behind the first time.
 * RETURNING says what:
 *   body    it sets a method's body, and the first time then fails InitializeForAttach
 *   block   the first time, it writes past a block from IMethodMalloc and then detaches; the
 *           second time it sets a body, and so stays until Shutdown
 *   hooks   it sets a hook at start-up; the first time it also sets a mapper, and then fails
 * It counts its stays in the working directory, since its static variables go with the library. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "minimal/subject.h"
#include "os/thread.h"

CC_EXPORT void returning_leave(void);

enum {
    FIRST_METHOD = 0x06000001,
    TINY_TAG = 2,
    FAT_HEADER = 0x3003,
    FAT_HEADER_SIZE = 12,
    BLOCK_SIZE = 16,
};

static ICorProfilerInfo4 *info;
static bool is_first_stay;

static bool is(const char *variant)
{
    const char *chosen = getenv("RETURNING");
    return chosen && strcmp(chosen, variant) == 0;
}

static bool arrive(IUnknown *runtime)
{
    is_first_stay = mkdir("has-been-here", 0700) == 0;
    info = subject_query(runtime, &IID_ICorProfilerInfo4);
    return info;
}

static bool is_scenarios(ModuleID module)
{
    static const WCHAR wanted[] = u"Scenarios.dll";
    const uint32_t wanted_length = sizeof wanted / sizeof *wanted;
    WCHAR name[4096];
    uint32_t length = 0;
    return CC_CALL(info, GetModuleInfo, module, NULL, sizeof name / sizeof *name, &length, name,
                   NULL) == S_OK &&
           length >= wanted_length &&
           memcmp(name + length - wanted_length, wanted, sizeof wanted) == 0;
}

static ModuleID find_scenarios(void)
{
    ICorProfilerModuleEnum *modules = NULL;
    ModuleID each, found = 0;
    uint32_t count;
    if (FAILED(CC_CALL(info, EnumModules, &modules)))
        return 0;
    while (!found && CC_CALL(modules, Next, 1, &each, &count) == S_OK)
        found = is_scenarios(each) ? each : 0;
    CC_RELEASE(modules);
    return found;
}

static uint8_t *allocate(ModuleID module, uint32_t size)
{
    IMethodMalloc *allocator = NULL;
    if (FAILED(CC_CALL(info, GetILFunctionBodyAllocator, module, &allocator)))
        return NULL;
    uint8_t *block = CC_CALL(allocator, Alloc, size);
    CC_RELEASE(allocator);
    return block;
}

/* The layer follows rewrites only once it has been asked to, which is the app's job elsewhere. */
static void have_rewrites_followed(void)
{
    void *layer = dlopen(getenv("CORCHECK_LAYER"), RTLD_NOW | RTLD_NOLOAD);
    void *found = layer ? dlsym(layer, "corcheck_watch_rewrites") : NULL;
    void (*watch)(void) = NULL;
    memcpy(&watch, &found, sizeof watch);
    if (watch)
        watch();
}

/* The method keeps its code, under a fat header with a deeper stack. */
static HRESULT rewrite(ModuleID module)
{
    const uint8_t *old;
    uint32_t size;
    if (FAILED(CC_CALL(info, GetILFunctionBody, module, FIRST_METHOD, &old, &size)))
        return E_FAIL;
    uint8_t *body = allocate(module, size + FAT_HEADER_SIZE);
    if (!body)
        return E_OUTOFMEMORY;
    if ((*old & 3) == TINY_TAG) {
        const uint32_t header[] = {FAT_HEADER | 8 << 16, size - 1, 0};
        memcpy(body, header, sizeof header);
        memcpy(body + sizeof header, old + 1, size - 1);
    } else {
        memcpy(body, old, size);
        body[2]++;
    }
    return CC_CALL(info, SetILFunctionBody, module, FIRST_METHOD, body);
}

static HRESULT attach(ICorProfilerCallback11 *self, IUnknown *runtime, const uint8_t *data,
                      uint32_t size)
{
    (void)self, (void)data, (void)size;
    ModuleID module = arrive(runtime) ? find_scenarios() : 0;
    if (!module)
        return E_NOINTERFACE;
    if (is("body")) {
        have_rewrites_followed();
        return SUCCEEDED(rewrite(module)) && !is_first_stay ? S_OK : E_FAIL;
    }
    if (!is_first_stay) /* once it has set a body, the runtime refuses to detach it */
        return rewrite(module);
    uint8_t *block = allocate(module, BLOCK_SIZE);
    if (block)
        block[BLOCK_SIZE] = 0; /* only the layer's guard makes this safe */
    return S_OK;
}

void returning_leave(void)
{
    CC_CALL(info, RequestProfilerDetach, 300);
}

static uintptr_t map(FunctionID function, BOOL *hook)
{
    (void)puts("the first stay's mapper was called");
    *hook = false;
    return function;
}

static void enter(uintptr_t client, HookInfo call)
{
    (void)client, (void)call;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    if (!arrive(runtime))
        return E_NOINTERFACE;
    uint32_t mask = COR_PRF_MONITOR_ENTERLEAVE | COR_PRF_ENABLE_FRAME_INFO;
    HRESULT result = CC_CALL(info, SetEventMask, mask);
    CC_CALL(info, SetEnterLeaveFunctionHooks3WithInfo, enter, NULL, NULL);
    if (is_first_stay)
        CC_CALL(info, SetFunctionIDMapper, map);
    return is_first_stay ? E_FAIL : result;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.InitializeForAttach = attach;
}
