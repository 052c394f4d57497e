/* The hook rules: what an enter, leave or tailcall hook must leave unchanged. By the time that they
 * report, the layer has undone the damage. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "asm/checked_call.h"
#include "layer/core/callback.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/state/hooks.h"
#include "layer/state/order.h"
#include "log/events.h"
#include "log/modules.h"

/* One call of a hook, under inspection. */
typedef struct inspection {
    CC_HOOK_KIND kind;
    uintptr_t hook;
    FunctionID function;
    cc_buffer changed; /* the names of what it failed to keep */
} inspection;

/* The values go in the history, so that the message is the same in every run. */
static void compare(inspection *call, cc_rule rule, const char *what, uint64_t before,
                    uint64_t after)
{
    if (before == after)
        return;
    uint64_t detail = call->kind;
    for (const char *letter = what; *letter; letter++)
        detail = detail * 131 + (uint8_t)*letter;
    cc_buffer history = {0};
    cc_buffer_printf(&history, "before: 0x%" PRIx64 "\nafter:  0x%" PRIx64, before, after);
    cc_report((cc_finding){rule, .site = call->hook, .detail = detail, .function = call->function,
                           .history = history.data, .contained = true},
              "the %s hook changed %s", cc_hook_names[call->kind], what);
    cc_buffer_free(&history);
    if (cc_rules[rule].is_error)
        cc_buffer_printf(&call->changed, "%s%s", call->changed.size ? " " : "", what);
}

static void compare_settings(inspection *call, cc_thread_settings before, cc_thread_settings after)
{
    compare(call, CC_RULE_hook_errno, CC_ERRNO_NAME, (unsigned)before.error_number,
            (unsigned)after.error_number);
    compare(call, CC_FLOAT_CONTROL_RULE, CC_FLOAT_CONTROL_NAME,
            before.float_control & CC_FLOAT_CONTROL_BITS,
            after.float_control & CC_FLOAT_CONTROL_BITS);
}

static bool is_apps(FunctionID function)
{
    ICorProfilerInfo12 *info = cc_info();
    ClassID class;
    ModuleID id;
    mdToken token;
    if (!info || !function || FAILED(CC_CALL(info, GetFunctionInfo, function, &class, &id, &token)))
        return false;
    const cc_module *module = cc_module_of(id);
    return module && module->app;
}

static void conclude(inspection *call, CC_HOOK_PATH path)
{
    if (cc_layer_settings.log && is_apps(call->function))
        cc_log_HookChecked(call->kind, path, call->function, cc_buffer_text(&call->changed));
    cc_buffer_free(&call->changed);
}

static void check_runtimes_stub(const cc_stub_hook_call *hook)
{
    cc_checked(CC_RULE_hook_runtime_stub);
    bool shielded = hook->shield->return_slot != NULL;
    if (shielded && !cc_shield_is_needed(hook->shield))
        return;
    cc_report(
        (cc_finding){CC_RULE_hook_runtime_stub, .site = hook->call.site, .contained = shielded},
        "the runtime's own stub, which calls the tailcall hook, keeps only 64 bits of the "
        "app's vectors in xmm0 and xmm1. This is a bug in the runtime, not in the profiler%s",
        shielded ? "" : ". The layer cannot undo it here, so it may cause wrong results");
}

static void check_stub_hook(cc_call *callback)
{
    const cc_stub_hook_call *hook = (const cc_stub_hook_call *)callback;
    cc_checked(CC_RULE_hook_errno);
    cc_checked(CC_FLOAT_CONTROL_RULE);
    if (CC_STUB_LOSES_VECTORS && hook->kind == CC_HOOK_TAILCALL)
        check_runtimes_stub(hook);
    inspection call = {hook->kind, callback->site, .function = callback->hooked};
    compare_settings(&call, hook->before, hook->after);
    conclude(&call, CC_PATH_STUB);
}

static void compare_registers(inspection *call, const cc_checked_frame *frame)
{
    static const cc_rule rules[] = {
        [CC_KEPT_BY_CONVENTION] = CC_RULE_hook_callee_saved,
        [CC_KEPT_FOR_THE_METHOD] = CC_RULE_hook_register,
        [CC_KEPT_NEEDLESSLY] = CC_NEEDLESS_KEEPING_RULE,
    };
    bool blamed = false; /* one finding to a register, for the lowest part that changed */
    for (size_t i = 0; i < CC_CHECKED_REGISTERS; i++) {
        const cc_checked_register *each = &cc_checked_registers[i];
        cc_keeping keeping = each->keeping[call->kind];
        blamed &= each->is_upper_half;
        for (unsigned n = 0; n < each->words && keeping != CC_NOT_KEPT && !blamed; n++) {
            unsigned word = each->word + n;
            uint64_t disguise = CC_DISGUISE(word);
            uint64_t before = frame->before.words[word] ^ disguise;
            uint64_t after = frame->after.words[word] ^ disguise;
            if (before == after)
                continue;
            char what[32];
            (void)snprintf(what, sizeof what, "%s%s",
                           each->is_upper_half ? "the upper half of " : "", each->name);
            compare(call, rules[keeping], what, before, after);
            blamed = true;
        }
    }
}

static void inspect_direct_hook(const cc_checked_frame *frame)
{
    cc_visit visit;
    if (!cc_work_begin(&visit))
        return;
    inspection call = {frame->kind, .hook = cc_checked_calls.hooks[frame->kind]};
    ICorProfilerInfo12 *info = cc_info();
    if (!info ||
        FAILED(CC_CALL(info, GetFunctionFromIP, frame->return_address - 1, &call.function)))
        call.function = 0;

    compare_registers(&call, frame);
    compare(&call, CC_RULE_hook_stack_pointer, CC_STACK_POINTER_NAME, (uintptr_t)frame,
            frame->stack_pointer_after);
    for (size_t i = 0; i < CC_LENGTH(frame->canaries); i++) {
        if (frame->canaries[i] != CC_CANARY) {
            compare(&call, CC_RULE_hook_stack_overwrite, CC_CALLERS_STACK_NAME, CC_CANARY,
                    frame->canaries[i]);
            break;
        }
    }
#ifdef CC_DIRECTION_FLAG
    compare(&call, CC_RULE_hook_direction_flag, "the direction flag", 0,
            (frame->flags_after & CC_DIRECTION_FLAG) != 0);
#endif
    compare_settings(&call, (cc_thread_settings){frame->errno_before, frame->float_control_before},
                     (cc_thread_settings){visit.saved_errno, frame->float_control_after});
    conclude(&call, CC_PATH_DIRECT);
    cc_order_after_direct_hook();
    cc_work_end(visit);
}

static bool has_needless_keeping(CC_HOOK_KIND kind)
{
    for (size_t i = 0; i < CC_CHECKED_REGISTERS; i++) {
        if (cc_checked_registers[i].keeping[kind] == CC_KEPT_NEEDLESSLY)
            return true;
    }
    return false;
}

/* The assembly counts each call of a direct hook once, however many rules it checks. */
static void count_direct_hooks_as_checks(void)
{
    static const cc_rule always[] = {
        CC_RULE_hook_register,        CC_RULE_hook_callee_saved, CC_RULE_hook_stack_pointer,
        CC_RULE_hook_stack_overwrite, CC_RULE_hook_errno,        CC_FLOAT_CONTROL_RULE,
#ifdef CC_DIRECTION_FLAG
        CC_RULE_hook_direction_flag,
#endif
    };
    for (CC_HOOK_KIND kind = CC_HOOK_ENTER; kind <= CC_HOOK_TAILCALL; kind++) {
        cc_step step = (cc_step)(CC_STEP_DIRECT_ENTER + kind);
        for (size_t i = 0; i < CC_LENGTH(always); i++)
            cc_count_step_as_check(step, always[i]);
        if (has_needless_keeping(kind))
            cc_count_step_as_check(step, CC_NEEDLESS_KEEPING_RULE);
    }
    if (CC_STUB_LOSES_VECTORS)
        cc_count_step_as_check(CC_STEP_DIRECT_TAILCALL, CC_RULE_hook_runtime_stub);
}

static void prepare_thread(void)
{
    cc_checked_thread.errno_address = &errno;
    cc_checked_thread.counters = cc_counter_for(CC_STEP_DIRECT_ENTER);
    cc_order_before_direct_hook();
}

static void set_up_checked_calls(cc_call *registration)
{
    _Static_assert(sizeof(cc_counter) == CC_COUNTER_SIZE &&
                       offsetof(cc_counter, active) == CC_COUNTER_ACTIVE,
                   "the checked call counts in the trace's counters");
    if (FAILED(cc_result_of(registration)))
        return;
    cc_checked_calls = (cc_checked_call_table){
        .hooks = {cc_subjects_direct_hook(CC_HOOK_ENTER), cc_subjects_direct_hook(CC_HOOK_LEAVE),
                  cc_subjects_direct_hook(CC_HOOK_TAILCALL)},
        .prepare_thread = prepare_thread,
        .inspect = inspect_direct_hook,
        .personality = cc_watch_exception,
        .inspect_all = cc_layer_settings.log || cc_has_thread_sanitizer(),
        .prepare_all = cc_has_thread_sanitizer(),
    };
}

static const cc_observer observers[] = {
    {CC_CHECK_RESULT, set_up_checked_calls, CC_ONLY(CC_API_Info_SetEnterLeaveFunctionHooks3)},
    {CC_SUBJECT_RETURNED, check_stub_hook, CC_ONLY(CC_ON_ANY_STUB_HOOK)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers,
                 .start = count_direct_hooks_as_checks)
