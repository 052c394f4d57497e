#include "layer/state/hooks.h"

#include <errno.h>

#include "asm/checked_call.h"
#include "base/map.h"
#include "layer/core/callback.h"
#include "layer/core/part.h"
#include "log/modules.h"
#include "os/runtime_data.h"
#include "os/thread.h"

/* The runtime uses the last of these that was registered, in whatever order the calls came. */
typedef enum registration {
    NO_HOOKS,
    VERSION_1,
    VERSION_2,
    VERSION_3,
    VERSION_3_WITH_INFO,
    REGISTRATIONS
} registration;

enum {
    HOOK_KINDS = 3,
    SEVERAL_FUNCTIONS = 1
};

const char *const cc_hook_names[HOOK_KINDS] = {"enter", "leave", "tailcall"};

static uintptr_t subject_hooks[REGISTRATIONS][HOOK_KINDS];
static registration in_force;
static uintptr_t *tailcall_helper; /* the JIT's, if the shield is in it */

static FunctionIDMapper *_Atomic subject_mapper;
static FunctionIDMapper2 *_Atomic subject_mapper2;
static void *_Atomic mapper_context;

static cc_map functions; /* a client ID to the function that the subject's mapper gave it for */
static cc_lock functions_lock = CC_LOCK_INITIALIZER;

static DirectHook *const checked_calls[] = {cc_checked_enter, cc_checked_leave,
                                            cc_checked_tailcall};
static CC_LASTING DirectHook *const *direct_entries = checked_calls;

bool cc_subject_has_hooks(void)
{
    return in_force != NO_HOOKS;
}

uintptr_t cc_subjects_direct_hook(CC_HOOK_KIND kind)
{
    return subject_hooks[VERSION_3][kind];
}

void cc_replace_checked_calls(DirectHook *const *replacements)
{
    direct_entries = replacements;
}

/* A direct hook may not open metadata, and a finding there needs it to name the method. */
static void prepare_name(FunctionID function)
{
    ICorProfilerInfo12 *info = cc_info();
    ClassID class;
    ModuleID module;
    mdToken token;
    if (cc_layer_settings.log)
        cc_symbol(CC_ID_FUNCTION, function, CC_LIVE);
    else if (info && SUCCEEDED(CC_CALL(info, GetFunctionInfo, function, &class, &module, &token)))
        cc_module_metadata(module);
}

static void note_mapping(FunctionID function, uintptr_t client)
{
    cc_visit visit;
    if (!cc_work_begin(&visit))
        return;
    prepare_name(function);
    cc_lock_take(&functions_lock);
    FunctionID before = cc_map_get(&functions, client);
    bool is_shared = before != 0 && before != function && client != function;
    cc_map_put(&functions, client, is_shared ? SEVERAL_FUNCTIONS : function);
    cc_lock_drop(&functions_lock);
    cc_work_end(visit);
}

static FunctionID function_of(uintptr_t client)
{
    FunctionID function = cc_map_get(&functions, client);
    return function == SEVERAL_FUNCTIONS ? 0 : function;
}

/* Installed even for a subject that has no mapper, since hooks' FunctionIDs come through it. */
__attribute__((noinline)) static uintptr_t map2(FunctionID function, void *unused, BOOL *hook)
{
    CC_WATCH_FOR_EXCEPTIONS();
    (void)unused;
    FunctionIDMapper *mapper = subject_mapper;
    FunctionIDMapper2 *mapper2 = subject_mapper2;
    cc_call call = {.activity = mapper2 ? CC_ON_FunctionIDMapper2 : CC_ON_FunctionIDMapper,
                    .site = mapper2 ? (uintptr_t)mapper2 : (uintptr_t)mapper,
                    .arguments = {function},
                    .withheld = !mapper && !mapper2};
    uintptr_t client = in_force == VERSION_2 ? 0 : function;
    cc_callback_begin(&call);
    if (mapper2)
        client = mapper2(function, mapper_context, hook);
    else if (mapper)
        client = mapper(function, hook);
    cc_callback_end(&call);
    if (*hook)
        note_mapping(function, client);
    return client;
}

static uintptr_t map(FunctionID function, BOOL *hook)
{
    return map2(function, NULL, hook);
}

/* A hook that the runtime's stub calls takes up to four integers, and ignores any extra ones. */
typedef void stub_hook(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

__attribute__((noinline)) static void call_stub_hook(registration version, CC_HOOK_KIND kind,
                                                     uintptr_t first, uintptr_t second,
                                                     uintptr_t third, uintptr_t fourth,
                                                     const cc_shielded_call *shield)
{
    CC_WATCH_FOR_EXCEPTIONS();
    static const cc_activity version_2[] = {CC_ON_FunctionEnter2, CC_ON_FunctionLeave2,
                                            CC_ON_FunctionTailcall2};
    cc_stub_hook_call hook = {
        {.site = subject_hooks[version][kind], .activity = CC_ON_FunctionHook},
        .kind = kind,
        .shield = shield};
    cc_call *call = &hook.call;
    if (version == VERSION_2) {
        call->activity = version_2[kind];
        call->frame_info = third;
    } else if (version == VERSION_3_WITH_INFO) {
        call->activity = CC_ON_FunctionHookWithInfo;
        call->hook_info = second;
    }
    call->hooked = version == VERSION_2 ? first : function_of(first);

    cc_callback_begin(call);
    hook.before = (cc_thread_settings){errno, cc_float_control()};
    ((stub_hook *)call->site)(first, second, third, fourth);
    hook.after = (cc_thread_settings){errno, cc_float_control()};
    if ((hook.before.float_control ^ hook.after.float_control) & CC_FLOAT_CONTROL_BITS)
        cc_set_float_control(hook.before.float_control);
    errno = hook.before.error_number;
    cc_callback_end(call);
}

static inline void through_stub(registration version, CC_HOOK_KIND kind, uintptr_t first,
                                uintptr_t second, uintptr_t third, uintptr_t fourth)
{
    if (kind != CC_HOOK_TAILCALL) {
        call_stub_hook(version, kind, first, second, third, fourth, NULL);
        return;
    }
    cc_shielded_call shield = cc_shield_begin();
    call_stub_hook(version, kind, first, second, third, fourth, &shield);
    cc_shield_end(&shield);
}

#define STUB_HOOK(version, kind)                                                                   \
    static void kind##_##version(uintptr_t first, uintptr_t second, uintptr_t third,               \
                                 uintptr_t fourth)                                                 \
    {                                                                                              \
        through_stub(version, CC_HOOK_##kind, first, second, third, fourth);                       \
    }
#define STUB_HOOKS(version)                                                                        \
    STUB_HOOK(version, ENTER) STUB_HOOK(version, LEAVE) STUB_HOOK(version, TAILCALL)
STUB_HOOKS(VERSION_1)
STUB_HOOKS(VERSION_2)
STUB_HOOKS(VERSION_3_WITH_INFO)

static uintptr_t layer_hook(registration version, CC_HOOK_KIND kind)
{
    static stub_hook *const stub_hooks[REGISTRATIONS][HOOK_KINDS] = {
        [VERSION_1] = {ENTER_VERSION_1, LEAVE_VERSION_1, TAILCALL_VERSION_1},
        [VERSION_2] = {ENTER_VERSION_2, LEAVE_VERSION_2, TAILCALL_VERSION_2},
        [VERSION_3_WITH_INFO] = {ENTER_VERSION_3_WITH_INFO, LEAVE_VERSION_3_WITH_INFO,
                                 TAILCALL_VERSION_3_WITH_INFO},
    };
    if (version != VERSION_3)
        return (uintptr_t)stub_hooks[version][kind];
    return (uintptr_t)direct_entries[kind];
}

static registration registration_of(const cc_call *request)
{
    switch (request->activity) {
    case CC_API_Info_SetEnterLeaveFunctionHooks:
        return VERSION_1;
    case CC_API_Info_SetEnterLeaveFunctionHooks2:
        return VERSION_2;
    case CC_API_Info_SetEnterLeaveFunctionHooks3:
        return VERSION_3;
    case CC_API_Info_SetEnterLeaveFunctionHooks3WithInfo:
        return VERSION_3_WITH_INFO;
    default:
        return NO_HOOKS;
    }
}

/* Until the runtime has accepted them, the subject's hooks are kept in the call's next three
 * argument slots. */
static void substitute_hooks(cc_call *request)
{
    uintptr_t *arguments = request->arguments;
    registration version = registration_of(request);
    for (CC_HOOK_KIND kind = 0; version != NO_HOOKS && kind < HOOK_KINDS; kind++) {
        arguments[HOOK_KINDS + kind] = arguments[kind];
        arguments[kind] = arguments[kind] ? layer_hook(version, kind) : 0;
    }
    bool second = request->activity == CC_API_Info_SetFunctionIDMapper2;
    if (arguments[0] != 0 && (second || request->activity == CC_API_Info_SetFunctionIDMapper)) {
        request->subject_function = arguments[0];
        arguments[0] = second ? (uintptr_t)map2 : (uintptr_t)map;
    }
}

static void note_registration(cc_call *request)
{
    registration version = registration_of(request);
    if (FAILED(cc_result_of(request)))
        return;
    if (request->activity == CC_API_Info_SetFunctionIDMapper) {
        subject_mapper = (FunctionIDMapper *)request->subject_function;
    } else if (request->activity == CC_API_Info_SetFunctionIDMapper2) {
        mapper_context = (void *)request->arguments[1];
        subject_mapper2 = (FunctionIDMapper2 *)request->subject_function;
    } else if (version != NO_HOOKS) {
        const uintptr_t *given = request->arguments + HOOK_KINDS;
        memcpy(subject_hooks[version], given, sizeof subject_hooks[version]);
        in_force = version > in_force ? version : in_force;
        CC_CALL((ICorProfilerInfo12 *)request->target, SetFunctionIDMapper2, map2, NULL);
    }
}

/* Registers the layer's hooks again: those of the three that are `wanted`. */
static bool register_again(const uintptr_t wanted[HOOK_KINDS])
{
    uintptr_t hooks[HOOK_KINDS];
    for (CC_HOOK_KIND kind = 0; kind < HOOK_KINDS; kind++)
        hooks[kind] = wanted[kind] ? layer_hook(in_force, kind) : 0;
    ICorProfilerInfo12 *info = cc_info();
    if (in_force == VERSION_1)
        return SUCCEEDED(CC_CALL(info, SetEnterLeaveFunctionHooks, (FunctionHook *)hooks[0],
                                 (FunctionHook *)hooks[1], (FunctionHook *)hooks[2]));
    if (in_force == VERSION_2)
        return SUCCEEDED(CC_CALL(info, SetEnterLeaveFunctionHooks2, (FunctionEnter2 *)hooks[0],
                                 (FunctionLeave2 *)hooks[1], (FunctionTailcall2 *)hooks[2]));
    return SUCCEEDED(CC_CALL(info, SetEnterLeaveFunctionHooks3WithInfo,
                             (FunctionHookWithInfo *)hooks[0], (FunctionHookWithInfo *)hooks[1],
                             (FunctionHookWithInfo *)hooks[2]));
}

static bool add_tailcall_hook(void *unused)
{
    (void)unused;
    return register_again((const uintptr_t[]){true, false, true});
}

static void raise_shield(cc_call *unused)
{
    (void)unused;
    if (tailcall_helper)
        cc_shield_raise(tailcall_helper);
}

/* As Initialize ends, when the subject's hooks are final and the runtime still accepts others. */
static void shield_runtimes_stub(cc_call *initialize)
{
    if (!CC_STUB_LOSES_VECTORS || !cc_subject_succeeded(initialize) || in_force == VERSION_3 ||
        !subject_hooks[in_force][CC_HOOK_TAILCALL] ||
        !register_again((const uintptr_t[]){true, false, false}))
        return;
    tailcall_helper = cc_runtime_pointer_changed_by(add_tailcall_hook, NULL);
    register_again(subject_hooks[in_force]);
    raise_shield(initialize);
}

static void forget(void)
{
    tailcall_helper = NULL;
    memset(subject_hooks, 0, sizeof subject_hooks);
    in_force = NO_HOOKS;
    subject_mapper = NULL;
    subject_mapper2 = NULL;
    mapper_context = NULL;
    cc_map_free(&functions);
}

static const cc_observer observers[] = {
    {CC_FORWARD, substitute_hooks,
     CC_ONLY(CC_API_ANY_SET_HOOKS, CC_API_Info_SetFunctionIDMapper,
             CC_API_Info_SetFunctionIDMapper2)},
    {CC_NOTE_RESULT, note_registration,
     CC_ONLY(CC_API_ANY_SET_HOOKS, CC_API_Info_SetFunctionIDMapper,
             CC_API_Info_SetFunctionIDMapper2)},
    {CC_SUBJECT_RETURNED, shield_runtimes_stub, CC_ONLY(CC_ON_Initialize)},
    {CC_NOTE_RESULT, raise_shield, CC_ONLY(CC_API_Info_SetEventMask, CC_API_Info_SetEventMask2)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
