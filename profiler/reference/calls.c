#include "reference/calls.h"

#include <errno.h>

#include "asm/record.h"
#include "asm/shield.h"
#include "log/events.h"
#include "log/symbols.h"
#include "log/visit.h"
#include "os/runtime_data.h"
#include "reference/callbacks.h"
#include "reference/roles.h"
#include "reference/settings.h"
#include "trace/writer.h"

/* The WithInfo hooks need the FunctionID itself. The rest get a symbol, so that they never have
 * to look up a name: the direct hooks would not be allowed to. */
static bool hooks_take_symbols = true;

static bool is_hooked(FunctionID function)
{
    return (!cc_settings.include || cc_function_matches(function, cc_settings.include)) &&
           !cc_function_matches(function, cc_settings.exclude);
}

static uintptr_t map_function(FunctionID function, void *context, BOOL *hook)
{
    (void)context;
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionIDMapper2);
    bool chosen = is_hooked(function);
    *hook = cc_roles_assign(function, chosen);
    /* Even an event that is left out would put the name in the trace. */
    if (cc_settings.mask & COR_PRF_MONITOR_JIT_COMPILATION)
        cc_log_FunctionIDMapper2(function, chosen);
    bool named = hooks_take_symbols && *hook;
    uintptr_t client = named ? cc_symbol(CC_ID_FUNCTION, function, CC_LIVE) : function;
    cc_visit_end(visit);
    return client;
}

static void dirty_if_asked(void)
{
    if (cc_settings.dirty_registers) {
        errno = EDOM;
        cc_dirty_scratch_registers();
    }
}

/* SetEnterLeaveFunctionHooks3: the assembly stubs call these, and keep errno for them. */

static void enter3(uintptr_t symbol)
{
    cc_trace_write_call(CC_WORD_ENTER, (uint32_t)symbol);
    dirty_if_asked();
}

static void leave3(uintptr_t symbol)
{
    cc_trace_write_call(CC_WORD_LEAVE, (uint32_t)symbol);
    dirty_if_asked();
}

static void tailcall3(uintptr_t symbol)
{
    cc_trace_write_call(CC_WORD_TAILCALL, (uint32_t)symbol);
    dirty_if_asked();
}

#define THROUGH_C                                                                                  \
    {                                                                                              \
        cc_enter_stub, cc_leave_stub, cc_tailcall_stub,                                            \
        {                                                                                          \
            enter3, leave3, tailcall3                                                              \
        }                                                                                          \
    }

cc_direct_hook_table cc_direct_hooks = THROUGH_C;

/* The recording hooks seldom reach the targets, so they serve only if those do nothing more. */
static cc_direct_hook_table fastest_form_of(cc_direct_hook_table hooks)
{
    static const cc_direct_hook_table plain = THROUGH_C;
    const cc_clock *clock = cc_trace_clock();
    if (memcmp(&hooks, &plain, sizeof plain) != 0 || cc_settings.dirty_registers)
        return hooks;
    if (clock && !clock->is_counter)
        return hooks;
    hooks.enter = clock ? cc_record_timed_enter : cc_record_enter;
    hooks.leave = clock ? cc_record_timed_leave : cc_record_leave;
    hooks.tailcall = clock ? cc_record_timed_tailcall : cc_record_tailcall;
    return hooks;
}

/* The other three go through the runtime's own stub, which keeps the registers but not errno.
 * At a tail call it needs the shield's help to keep vectors. */

static void end_hook(cc_visit visit)
{
    dirty_if_asked();
    cc_visit_end(visit);
}

static void enter1(uintptr_t symbol)
{
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionEnter);
    cc_log_FunctionEnter((uint32_t)symbol);
    end_hook(visit);
}

static void leave1(uintptr_t symbol)
{
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionLeave);
    cc_log_FunctionLeave((uint32_t)symbol);
    end_hook(visit);
}

static void tailcall1(uintptr_t symbol)
{
    cc_shielded_call shield = cc_shield_begin();
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionTailcall);
    cc_log_FunctionTailcall((uint32_t)symbol);
    end_hook(visit);
    cc_shield_end(&shield);
}

/* The size of each argument, as uint32_t. `arguments` is null unless the mask asks for them. */
static cc_buffer sizes_of(const COR_PRF_FUNCTION_ARGUMENT_INFO *arguments)
{
    cc_buffer sizes = {0};
    for (uint32_t i = 0; arguments && i < arguments->count; i++)
        cc_buffer_append(&sizes, &arguments->ranges[i].length, sizeof(uint32_t));
    return sizes;
}

static void enter2(FunctionID function, uintptr_t symbol, FrameInfo frame,
                   const COR_PRF_FUNCTION_ARGUMENT_INFO *arguments)
{
    (void)frame;
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionEnter2);
    cc_buffer sizes = sizes_of(arguments);
    cc_log_FunctionEnter2(function, (uint32_t)symbol, (uint32_t)CC_COUNT(&sizes, uint32_t),
                          CC_ITEMS(&sizes, uint32_t));
    cc_buffer_free(&sizes);
    end_hook(visit);
}

static void leave2(FunctionID function, uintptr_t symbol, FrameInfo frame,
                   const COR_PRF_FUNCTION_ARGUMENT_RANGE *result)
{
    (void)frame;
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionLeave2);
    cc_log_FunctionLeave2(function, (uint32_t)symbol, result ? result->length : 0);
    end_hook(visit);
}

static void tailcall2(FunctionID function, uintptr_t symbol, FrameInfo frame)
{
    (void)frame;
    cc_shielded_call shield = cc_shield_begin();
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionTailcall2);
    cc_log_FunctionTailcall2(function, (uint32_t)symbol);
    end_hook(visit);
    cc_shield_end(&shield);
}

/* Null if the runtime will not give them. The first call only asks how much room they take. */
static const COR_PRF_FUNCTION_ARGUMENT_INFO *fetch_arguments(FunctionID function, HookInfo hook,
                                                             cc_buffer *storage)
{
    ICorProfilerInfo12 *info = cc_info();
    FrameInfo frame;
    uint32_t size = 0;
    if (!info || CC_CALL(info, GetFunctionEnter3Info, function, hook, &frame, &size, NULL) !=
                     E_INSUFFICIENT_BUFFER)
        return NULL;
    COR_PRF_FUNCTION_ARGUMENT_INFO *arguments = cc_buffer_extend(storage, size);
    if (!arguments ||
        FAILED(CC_CALL(info, GetFunctionEnter3Info, function, hook, &frame, &size, arguments)))
        return NULL;
    return arguments;
}

static void enter_with_info(FunctionID function, HookInfo hook)
{
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionEnter3WithInfo);
    cc_buffer storage = {0};
    cc_buffer sizes = sizes_of(fetch_arguments(function, hook, &storage));
    cc_log_FunctionEnter3WithInfo(function, (uint32_t)CC_COUNT(&sizes, uint32_t),
                                  CC_ITEMS(&sizes, uint32_t));
    cc_buffer_free(&sizes);
    cc_buffer_free(&storage);
    end_hook(visit);
}

static void leave_with_info(FunctionID function, HookInfo hook)
{
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionLeave3WithInfo);
    ICorProfilerInfo12 *info = cc_info();
    FrameInfo frame;
    COR_PRF_FUNCTION_ARGUMENT_RANGE result = {0};
    if (info && FAILED(CC_CALL(info, GetFunctionLeave3Info, function, hook, &frame, &result)))
        result.length = 0;
    cc_log_FunctionLeave3WithInfo(function, result.length);
    end_hook(visit);
}

static void tailcall_with_info(FunctionID function, HookInfo hook)
{
    (void)hook;
    cc_visit visit = cc_visit_begin(CC_EVENT_FunctionTailcall3WithInfo);
    cc_log_FunctionTailcall3WithInfo(function);
    end_hook(visit);
}

cc_info_hook_table cc_info_hooks = {enter_with_info, leave_with_info, tailcall_with_info};

static void shielded_tailcall_with_info(FunctionID function, HookInfo hook)
{
    cc_shielded_call shield = cc_shield_begin();
    cc_info_hooks.tailcall(function, hook);
    cc_shield_end(&shield);
}

typedef struct stub_hooks {
    ICorProfilerInfo12 *info;
    const char *kind;
} stub_hooks;

static bool register_stub_hooks(const stub_hooks *hooks, bool with_tailcall)
{
    if (strcmp(hooks->kind, "1") == 0)
        return cc_require(CC_CALL(hooks->info, SetEnterLeaveFunctionHooks, enter1, leave1,
                                  with_tailcall ? tailcall1 : NULL),
                          "SetEnterLeaveFunctionHooks");
    if (strcmp(hooks->kind, "2") == 0)
        return cc_require(CC_CALL(hooks->info, SetEnterLeaveFunctionHooks2, enter2, leave2,
                                  with_tailcall ? tailcall2 : NULL),
                          "SetEnterLeaveFunctionHooks2");
    if (strcmp(hooks->kind, "3WithInfo") != 0)
        return cc_refuse("CORCHECK_HOOKS must be 1, 2, 3 or 3WithInfo, not %s", hooks->kind);
    hooks_take_symbols = false;
    return cc_require(CC_CALL(hooks->info, SetEnterLeaveFunctionHooks3WithInfo, cc_info_hooks.enter,
                              cc_info_hooks.leave,
                              with_tailcall ? shielded_tailcall_with_info : NULL),
                      "SetEnterLeaveFunctionHooks3WithInfo");
}

static bool add_tailcall_hook(void *hooks)
{
    return register_stub_hooks(hooks, true);
}

/* The shield belongs in the pointer that the runtime sets when it is given a tailcall hook. */
static bool register_with_shield(stub_hooks hooks)
{
    if (!CC_STUB_LOSES_VECTORS)
        return register_stub_hooks(&hooks, true);
    if (!register_stub_hooks(&hooks, false))
        return false;
    uintptr_t *helper = cc_runtime_pointer_changed_by(add_tailcall_hook, &hooks);
    if (!helper)
        return cc_refuse(
            "cannot keep this runtime's tailcall stub from damaging the app's vectors");
    cc_shield_raise(helper);
    return true;
}

static HRESULT (*decide_inlining)(ICorProfilerCallback11 *, FunctionID, FunctionID, BOOL *);

static HRESULT inline_unless_hooked(ICorProfilerCallback11 *self, FunctionID caller,
                                    FunctionID callee, BOOL *should_inline)
{
    if (is_hooked(callee))
        *should_inline = false;
    return decide_inlining ? decide_inlining(self, caller, callee, should_inline) : S_OK;
}

/* An inlined call gets no hooks, so a method's count would stop when its caller is optimised. */
static bool keep_every_call(ICorProfilerInfo12 *info)
{
    decide_inlining = cc_handlers.JITInlining;
    cc_handlers.JITInlining = inline_unless_hooked;
    uint32_t low = 0, high = 0;
    return cc_require(CC_CALL(info, GetEventMask2, &low, &high), "GetEventMask2") &&
           cc_require(CC_CALL(info, SetEventMask2, low | COR_PRF_MONITOR_JIT_COMPILATION, high),
                      "SetEventMask2");
}

static bool register_hooks(ICorProfilerInfo12 *info, const char *kind)
{
    if (strcmp(kind, "3") != 0)
        return register_with_shield((stub_hooks){info, kind});
    cc_direct_hook_table hooks = fastest_form_of(cc_direct_hooks);
    cc_hook_targets = hooks.targets;
    if (cc_setting("CORCHECK_EVERY_CALL") && !keep_every_call(info))
        return false;
    return cc_require(
        CC_CALL(info, SetEnterLeaveFunctionHooks3, hooks.enter, hooks.leave, hooks.tailcall),
        "SetEnterLeaveFunctionHooks3");
}

static HRESULT mark_finally_start(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    cc_log_FinallyBegan((uintptr_t)__builtin_frame_address(0));
    return S_OK;
}

static HRESULT mark_finally_end(ICorProfilerCallback11 *self)
{
    (void)self;
    cc_log_FinallyEnded((uintptr_t)__builtin_frame_address(0));
    return S_OK;
}

bool cc_calls_start(ICorProfilerInfo12 *info)
{
    if (!(cc_settings.mask & COR_PRF_MONITOR_ENTERLEAVE))
        return true;
    if (cc_setting("CORCHECK_EVERY_CALL")) {
        cc_handlers.ExceptionUnwindFinallyEnter = mark_finally_start;
        cc_handlers.ExceptionUnwindFinallyLeave = mark_finally_end;
    }
    cc_roles_start(info);
    return cc_require(CC_CALL(info, SetFunctionIDMapper2, map_function, NULL),
                      "SetFunctionIDMapper2") &&
           register_hooks(info, cc_settings.hooks ? cc_settings.hooks : "3");
}
