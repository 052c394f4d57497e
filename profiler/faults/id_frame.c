/* Values that point into a call's stack, kept so as to do the slow work after it. */
#include "base/buffer.h"
#include "faults/fault.h"
#include "log/visit.h"
#include "os/thread.h"
#include "reference/calls.h"

typedef struct call {
    FunctionID function;
    HookInfo hook;
    FrameInfo frame;
} call;

static CC_THREAD_LOCAL call last_entered;
static void (*examine)(call *entered);

static bool fetch_frame(call *entered)
{
    uint64_t arguments[128];
    uint32_t size = sizeof arguments;
    return SUCCEEDED(CC_CALL(cc_runtime, GetFunctionEnter3Info, entered->function, entered->hook,
                             &entered->frame, &size, (COR_PRF_FUNCTION_ARGUMENT_INFO *)arguments));
}

static void read_arguments(call *entered)
{
    if (cc_fault_strikes())
        fetch_frame(entered);
}

static void read_type_arguments(call *entered)
{
    ClassID class, type_arguments[8];
    ModuleID module;
    mdToken method;
    uint32_t count;
    if (entered->function && cc_fault_strikes())
        CC_CALL(cc_runtime, GetFunctionInfo2, entered->function, entered->frame, &class, &module,
                &method, CC_LENGTH(type_arguments), &count, type_arguments);
}

static void enter(FunctionID function, HookInfo hook)
{
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionEnter3WithInfo);
    call entered = {function, hook, 0};
    if (cc_info() && (examine == read_arguments || fetch_frame(&entered))) {
        if (cc_near_miss)
            examine(&entered);
        else
            last_entered = entered;
    }
    cc_visit_end(visit);
}

static HRESULT examine_caller(ICorProfilerCallback11 *self, FunctionID function, HRESULT status,
                              BOOL safe_to_block)
{
    (void)self, (void)function, (void)status, (void)safe_to_block;
    if (last_entered.function)
        examine(&last_entered);
    last_entered.function = 0;
    return S_OK;
}

static bool examine_calls(void (*how)(call *))
{
    cc_use_hooks_with_info();
    cc_info_hooks.enter = enter;
    examine = how;
    return true;
}

static bool keep_hook_info(void)
{
    return examine_calls(read_arguments);
}

static bool keep_hook_frame(void)
{
    return examine_calls(read_type_arguments);
}

static HRESULT note_innermost(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                              const uint8_t *registers, void *context)
{
    (void)ip, (void)size, (void)registers;
    call *innermost = context;
    if (!innermost->function) {
        *innermost = (call){.function = function, .frame = frame};
        if (cc_near_miss)
            read_type_arguments(innermost);
    }
    return S_OK;
}

static HRESULT name_thrower(ICorProfilerCallback11 *self, ObjectID exception)
{
    (void)self, (void)exception;
    call innermost = {0};
    if (cc_info())
        CC_CALL(cc_runtime, DoStackSnapshot, 0, note_innermost, 0, &innermost, NULL, 0);
    if (!cc_near_miss)
        read_type_arguments(&innermost);
    return S_OK;
}

static const cc_fault faults[] = {
    {"keep-hook-info", COR_PRF_MONITOR_JIT_COMPILATION, .install = keep_hook_info,
     .on.JITCompilationFinished = examine_caller},
    {"keep-hook-frame", COR_PRF_MONITOR_JIT_COMPILATION, .install = keep_hook_frame,
     .on.JITCompilationFinished = examine_caller},
    {"keep-snapshot-frame", COR_PRF_MONITOR_EXCEPTIONS | COR_PRF_ENABLE_STACK_SNAPSHOT,
     .on.ExceptionThrown = name_thrower},
    {0},
};
CC_REGISTER_FAULTS(faults)
