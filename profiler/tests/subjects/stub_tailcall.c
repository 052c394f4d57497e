/* A correct profiler with only a tailcall hook, which the runtime's stub calls. SUBJECT_HOOKS is 1,
 * 2 or 3WithInfo. It also does the two things that could upset the layer's shield: the hook asks
 * for its frame, and the profiler turns its hooks off and on again after Initialize. */
#include <stdlib.h>
#include <string.h>

#include "asm/hooks.h"
#include "minimal/subject.h"

#define EVENTS (COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_ENABLE_FRAME_INFO)

static ICorProfilerInfo3 *info;

static void tailcall1(uintptr_t client)
{
    (void)client;
    cc_dirty_scratch_registers();
}

static void tailcall2(FunctionID function, uintptr_t client, FrameInfo frame)
{
    (void)function, (void)frame;
    tailcall1(client);
}

static void tailcall_with_info(FunctionID function, HookInfo hook)
{
    FrameInfo frame;
    if (FAILED(CC_CALL(info, GetFunctionTailcall3Info, function, hook, &frame)))
        abort();
    tailcall1(function);
}

static HRESULT turn_hooks_on(void)
{
    return CC_CALL(info, SetEventMask, EVENTS | COR_PRF_MONITOR_ENTERLEAVE);
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    const char *version = getenv("SUBJECT_HOOKS");
    info = subject_query(runtime, &IID_ICorProfilerInfo3);
    if (!version || !info || FAILED(turn_hooks_on()))
        return E_FAIL;
    if (strcmp(version, "1") == 0)
        return CC_CALL(info, SetEnterLeaveFunctionHooks, NULL, NULL, tailcall1);
    if (strcmp(version, "2") == 0)
        return CC_CALL(info, SetEnterLeaveFunctionHooks2, NULL, NULL, tailcall2);
    return CC_CALL(info, SetEnterLeaveFunctionHooks3WithInfo, NULL, NULL, tailcall_with_info);
}

static HRESULT toggle_hooks(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self, (void)module, (void)status;
    if (FAILED(CC_CALL(info, SetEventMask, EVENTS)) || FAILED(turn_hooks_on()))
        abort();
    return S_OK;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
    subject->callbacks.ModuleLoadFinished = toggle_hooks;
}
