/* What the hooks are given for Forward and Twice. OBSERVE_HOOKS is the registration, with 4 for
 * WithInfo; OBSERVE_MAPPER is the mapper's version or 0; OBSERVE_MEMBERS has a bit for each hook.
 */
#include "tests/subjects/observer/observer.h"

#include <stdatomic.h>

#include "asm/hooks.h"
#include "base/buffer.h"

enum {
    WITH_INFO = 4
};

static const char *const names[] = {"Forward", "Twice"};
static _Atomic FunctionID watched[CC_LENGTH(names)];
static int context;

static int index_of(FunctionID function)
{
    for (size_t i = 0; i < CC_LENGTH(watched); i++) {
        if (function != 0 && watched[i] == function)
            return (int)i;
    }
    return -1;
}

static HRESULT compilation_started(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    ascii name = name_of(function);
    for (size_t i = 0; i < CC_LENGTH(names); i++) {
        if (strcmp(name.text, names[i]) == 0)
            watched[i] = function;
    }
    return S_OK;
}

/* A client ID is the FunctionID's complement. */
static uintptr_t map(FunctionID function, BOOL *hook)
{
    int index = index_of(function);
    if (index >= 0)
        see("mapped %s hook=%d", names[index], *hook);
    *hook = index >= 0;
    return ~function;
}

static uintptr_t map2(FunctionID function, void *given, BOOL *hook)
{
    return given == &context ? map(function, hook) : 0;
}

/* Gives the function if it is watched, or else 0. */
static FunctionID see_hook(const char *kind, uintptr_t client)
{
    bool mapped = index_of(~client) >= 0;
    FunctionID function = mapped ? ~client : client;
    int index = index_of(function);
    if (index < 0)
        return 0;
    see("%s %s mapped=%d", kind, names[index], mapped);
    return function;
}

static void see_frame(FunctionID function, FrameInfo frame)
{
    ClassID class;
    SEE(info, GetFunctionInfo2, function, frame, &class, NULL, NULL, 0, NULL, NULL);
}

static void see_value(const COR_PRF_FUNCTION_ARGUMENT_RANGE *range)
{
    see("value %d", *(const int32_t *)range->start);
}

static void enter(uintptr_t client)
{
    see_hook("enter", client);
}

static void leave(uintptr_t client)
{
    see_hook("leave", client);
}

static void tailcall(uintptr_t client)
{
    see_hook("tailcall", client);
}

static bool see_hook2(const char *kind, FunctionID function, uintptr_t client, FrameInfo frame)
{
    int index = index_of(function);
    if (index < 0)
        return false;
    see("%s %s mapped=%d zero=%d", kind, names[index], client == ~function, client == 0);
    see_frame(function, frame);
    return true;
}

static void enter2(FunctionID function, uintptr_t client, FrameInfo frame,
                   const COR_PRF_FUNCTION_ARGUMENT_INFO *arguments)
{
    if (see_hook2("enter", function, client, frame))
        see_value(arguments->ranges);
}

static void leave2(FunctionID function, uintptr_t client, FrameInfo frame,
                   const COR_PRF_FUNCTION_ARGUMENT_RANGE *result)
{
    if (see_hook2("leave", function, client, frame))
        see_value(result);
}

static void tailcall2(FunctionID function, uintptr_t client, FrameInfo frame)
{
    see_hook2("tailcall", function, client, frame);
}

static void enter_with_info(uintptr_t client, HookInfo hook)
{
    FunctionID function = see_hook("enter", client);
    uint64_t storage[8];
    COR_PRF_FUNCTION_ARGUMENT_INFO *arguments = (void *)storage;
    uint32_t size = 0;
    FrameInfo frame;
    if (!function)
        return;
    /* With no room, the pointer is not used: an empty Rust vector's is its alignment. */
    SEE(info, GetFunctionEnter3Info, function, hook, &frame, &size, (void *)sizeof(void *));
    size = sizeof storage;
    if (SEE(info, GetFunctionEnter3Info, function, hook, &frame, &size, arguments) != S_OK)
        return;
    see_frame(function, frame);
    see_value(arguments->ranges);
}

static void leave_with_info(uintptr_t client, HookInfo hook)
{
    FunctionID function = see_hook("leave", client);
    COR_PRF_FUNCTION_ARGUMENT_RANGE result;
    FrameInfo frame;
    if (!function || SEE(info, GetFunctionLeave3Info, function, hook, &frame, &result) != S_OK)
        return;
    see_frame(function, frame);
    see_value(&result);
}

static void tailcall_with_info(uintptr_t client, HookInfo hook)
{
    FunctionID function = see_hook("tailcall", client);
    FrameInfo frame;
    if (function && SEE(info, GetFunctionTailcall3Info, function, hook, &frame) == S_OK)
        see_frame(function, frame);
}

#define MEMBERS(first, second, third)                                                              \
    members & 1 ? (first) : NULL, members & 2 ? (second) : NULL, members & 4 ? (third) : NULL

static void initialize(void)
{
    uint64_t version = setting("OBSERVE_HOOKS", 3), members = setting("OBSERVE_MEMBERS", 7);
    uint32_t mask =
        COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_MONITOR_ENTERLEAVE | COR_PRF_DISABLE_INLINING;
    if (version == 2 || version == WITH_INFO)
        mask |= COR_PRF_ENABLE_FUNCTION_ARGS | COR_PRF_ENABLE_FUNCTION_RETVAL |
                COR_PRF_ENABLE_FRAME_INFO;
    SEE(info, SetEventMask, mask);
    /* One mapper is set before the hooks, and the other after. */
    if (setting("OBSERVE_MAPPER", 0) == 1)
        SEE(info, SetFunctionIDMapper, map);
    cc_hook_targets = (cc_hook_target_table){enter, leave, tailcall};
    if (version == 1)
        SEE(info, SetEnterLeaveFunctionHooks, MEMBERS(enter, leave, tailcall));
    else if (version == 2)
        SEE(info, SetEnterLeaveFunctionHooks2, MEMBERS(enter2, leave2, tailcall2));
    else if (version == 3)
        SEE(info, SetEnterLeaveFunctionHooks3,
            MEMBERS(cc_enter_stub, cc_leave_stub, cc_tailcall_stub));
    else
        SEE(info, SetEnterLeaveFunctionHooks3WithInfo,
            MEMBERS(enter_with_info, leave_with_info, tailcall_with_info));
    if (setting("OBSERVE_MAPPER", 0) == 2)
        SEE(info, SetFunctionIDMapper2, map2, &context);
}

static void define(ICorProfilerCallback11Vtbl *callbacks)
{
    callbacks->JITCompilationStarted = compilation_started;
}

const topic hooks_topic = {"hooks", 0, define, .initialize = initialize};
