/* A profiler that uses the stack as $STACK says. */
#include <stdlib.h>
#include <string.h>

#include "minimal/subject.h"

#define APART __attribute__((noinline))

static ICorProfilerInfo13 *info;
static const char *way;
static volatile size_t sink;

APART static size_t recurse(size_t depth)
{
    volatile char level[200] = {1};
    return depth == 0 ? 0 : recurse(depth - 1) + (size_t)level[0];
}

APART static void fill_little(size_t room)
{
    char text[room];
    sink = strlen(strcpy(text, way));
}

APART static void ask_with_buffer(FunctionID function)
{
    volatile ModuleID modules[1 << 15];
    ClassID class;
    mdToken token;
    CC_CALL(info, GetFunctionInfo, function, &class, (ModuleID *)modules, &token);
}

static HRESULT on_module(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)module, (void)status;
    if (strstr(way, "recursion"))
        recurse(1000);
    return S_OK;
}

static HRESULT on_thread(ICorProfilerCallback11 *self, ThreadID thread)
{
    (void)self, (void)thread;
    fill_little(strstr(way, "untouched") ? 1 << 20 : 100 << 10);
    return S_OK;
}

static HRESULT on_exception(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    fill_little(strstr(way, "untouched") ? 1 << 20 : 100);
    return S_OK;
}

/* Only one call is deep, long after sampling has begun. */
static HRESULT on_inlining(ICorProfilerCallback11 *self, FunctionID caller, FunctionID callee,
                           BOOL *may_inline)
{
    static _Thread_local unsigned calls;
    (void)self, (void)caller, (void)callee;
    if (++calls == 700 && strstr(way, "rare"))
        ask_with_buffer(callee);
    *may_inline = true;
    return S_OK;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    way = getenv("STACK");
    info = subject_query(runtime, &IID_ICorProfilerInfo13);
    fill_little(300 << 10);
    return CC_CALL(info, SetEventMask,
                   COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_THREADS |
                       COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_MONITOR_JIT_COMPILATION |
                       COR_PRF_DISABLE_ALL_NGEN_IMAGES);
}

/* Its own frame is small. The runtime and the layer use more below these requests. */
static HRESULT on_compilation(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    ClassID class;
    ModuleID module;
    mdToken token;
    IUnknown *metadata = NULL;
    (void)self, (void)safe;
    CC_CALL(info, GetFunctionInfo, function, &class, &module, &token);
    CC_CALL(info, GetModuleMetaData, module, 1, &IID_IMetaDataEmit, (void *)&metadata);
    if (metadata)
        metadata->vtbl->Release(metadata);
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ModuleLoadFinished = on_module;
    subject->callbacks.ThreadCreated = on_thread;
    subject->callbacks.ExceptionThrown = on_exception;
    subject->callbacks.JITInlining = on_inlining;
    subject->callbacks.JITCompilationStarted = on_compilation;
}
