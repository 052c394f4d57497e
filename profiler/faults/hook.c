#include "faults/hook.h"

#include <errno.h>
#include <fenv.h>
#include <unistd.h>

#include "log/visit.h"
#include "reference/settings.h"

static cc_hook_target_table reference_targets;
static FunctionHookWithInfo *reference_leave_with_info;

enum {
    HOOK_KINDS = 3,
    MOST_TURNS = 256
};

/* With several registers, each call of a hook changes the next. */
static DirectHook *turns[HOOK_KINDS][MOST_TURNS];
static size_t turn_count;

static void take_turn(CC_HOOK_KIND kind)
{
    static _Atomic size_t taken[HOOK_KINDS];
    if (turn_count > 1)
        cc_next_hooks[kind] = turns[kind][++taken[kind] % turn_count];
}

static void enter(uintptr_t client)
{
    cc_fault_fires();
    take_turn(CC_HOOK_ENTER);
    reference_targets.enter(client);
}

static void leave(uintptr_t client)
{
    cc_fault_fires();
    take_turn(CC_HOOK_LEAVE);
    reference_targets.leave(client);
}

static void tailcall(uintptr_t client)
{
    take_turn(CC_HOOK_TAILCALL);
    reference_targets.tailcall(client);
}

void cc_use_firing_hooks(void)
{
    cc_use_direct_hooks();
    reference_targets = cc_direct_hooks.targets;
    cc_direct_hooks.targets.enter = enter;
    cc_direct_hooks.targets.leave = leave;
    cc_direct_hooks.targets.tailcall = tailcall;
}

static const char *setting_or(const char *name, const char *otherwise)
{
    const char *value = cc_setting(name);
    return value ? value : otherwise;
}

static DirectHook *find(const cc_clobber *clobbers, const char *name, size_t length)
{
    for (const cc_clobber *each = clobbers; each->register_name; each++) {
        if (strlen(each->register_name) == length && memcmp(name, each->register_name, length) == 0)
            return each->hook;
    }
    return NULL;
}

static bool replace(DirectHook **hook, CC_HOOK_KIND kind, const char *names)
{
    static const cc_clobber *const lists[] = {cc_enter_clobbers, cc_leave_clobbers,
                                              cc_tailcall_clobbers};
    static DirectHook *const in_turn[] = {cc_next_enter, cc_next_leave, cc_next_tailcall};
    turn_count = 0;
    do {
        size_t length = strcspn(names, ",");
        DirectHook *found = find(lists[kind], names, length);
        if (!found)
            return cc_refuse("CORCHECK_FAULT_REGISTER names no register: %.*s", (int)length, names);
        if (turn_count == MOST_TURNS)
            return cc_refuse("CORCHECK_FAULT_REGISTER has more than %d names", MOST_TURNS);
        turns[kind][turn_count++] = found;
        names += length;
    } while (*names++ == ',');
    cc_next_hooks[kind] = turns[kind][0];
    *hook = in_turn[kind];
    return true;
}

bool cc_clobber_register(const char *hooks, const char *name)
{
    hooks = setting_or("CORCHECK_FAULT_HOOKS", hooks);
    name = setting_or("CORCHECK_FAULT_REGISTER", name);
    bool at_enter = strstr(hooks, "enter"), at_leave = strstr(hooks, "leave"),
         at_tailcall = strstr(hooks, "tailcall");
    if (!at_enter && !at_leave && !at_tailcall)
        return cc_refuse("CORCHECK_FAULT_HOOKS names none of enter, leave and tailcall: %s", hooks);
    cc_use_firing_hooks();
    return (!at_enter || replace(&cc_direct_hooks.enter, CC_HOOK_ENTER, name)) &&
           (!at_leave || replace(&cc_direct_hooks.leave, CC_HOOK_LEAVE, name)) &&
           (!at_tailcall || replace(&cc_direct_hooks.tailcall, CC_HOOK_TAILCALL, name));
}

bool cc_leave_with(DirectHook *broken, DirectHook *legal)
{
    cc_use_firing_hooks();
    cc_direct_hooks.leave = cc_near_miss ? legal : broken;
    return true;
}

static bool clobber_result(void)
{
    return cc_clobber_register("leave,tailcall", cc_near_miss ? CC_NO_RESULT : CC_A_RESULT);
}

static bool clobber_callee_saved(void)
{
    return cc_near_miss ? cc_leave_with(NULL, cc_leave_saving_what_it_uses)
                        : cc_clobber_register("leave", CC_A_CALLEE_SAVED);
}

static bool pop_argument(void)
{
    return cc_leave_with(cc_leave_popping_an_argument, cc_leave_with_balanced_stack);
}

/* The file is not there, so this sets errno. */
static void look_for_settings(void)
{
    int saved_errno = errno;
    (void)access("no such file.ini", R_OK);
    if (cc_near_miss)
        errno = saved_errno;
}

/* The division is inexact, so it sets a status bit whatever the rounding. */
static void round_timing_down(void)
{
    static volatile double ticks = 10, ticks_per_unit = 3;
    int rounding = fegetround();
    (void)fesetround(FE_DOWNWARD);
    volatile double units = ticks / ticks_per_unit;
    (void)units;
    if (cc_near_miss)
        (void)fesetround(rounding);
}

static bool after_direct_leave(void (*work)(void))
{
    cc_after_leave = work;
    return cc_leave_with(cc_leave_then_call, cc_leave_then_call);
}

static void leave_with_info(uintptr_t client, HookInfo hook)
{
    cc_fault_fires();
    reference_leave_with_info(client, hook);
    cc_after_leave();
}

static bool after_stub_leave(void (*work)(void))
{
    cc_use_hooks_with_info();
    cc_after_leave = work;
    reference_leave_with_info = cc_info_hooks.leave;
    cc_info_hooks.leave = leave_with_info;
    return true;
}

static bool errno_direct(void)
{
    return after_direct_leave(look_for_settings);
}

static bool errno_through_stub(void)
{
    return after_stub_leave(look_for_settings);
}

static bool rounding_direct(void)
{
    return after_direct_leave(round_timing_down);
}

static bool rounding_through_stub(void)
{
    return after_stub_leave(round_timing_down);
}

void cc_plain_c_hook(uintptr_t client)
{
    (void)client;
    cc_fault_fires();
    cc_dirty_scratch_registers();
}

void cc_ask_for_thread(void)
{
    cc_visit visit = cc_visit_begin(0);
    ThreadID thread;
    if (cc_fault_strikes())
        CC_CALL(cc_runtime, GetCurrentThreadID, &thread);
    cc_visit_end(visit);
}

/* The faults that have an `arch` in hook.ini. */
#ifdef __x86_64__
static bool set_direction(void)
{
    return cc_leave_with(cc_leave_setting_direction, cc_leave_restoring_direction);
}

static bool save_only_doubles(void)
{
    cc_after_leave = cc_dirty_scratch_registers;
    cc_leave_with(cc_leave_then_call, cc_leave_then_call);
    if (!cc_near_miss)
        cc_direct_hooks.tailcall = cc_tailcall_then_call_keeping_doubles;
    return true;
}
#endif

static const cc_fault faults[] = {
    {"clobber-return-register", .install = clobber_result},
    {"clobber-callee-saved-register", .install = clobber_callee_saved},
    {"hook-pops-argument", .install = pop_argument},
#if defined(__x86_64__)
    {"tailcall-hook-saves-doubles", .install = save_only_doubles},
    {"hook-sets-direction-flag", .install = set_direction},
    {"direct-hook-changes-rounding", .install = rounding_direct},
    {"stub-hook-changes-rounding", .install = rounding_through_stub},
#elif defined(__aarch64__)
    {"direct-hook-changes-fpcr", .install = rounding_direct},
    {"stub-hook-changes-fpcr", .install = rounding_through_stub},
#endif
    {"direct-hook-sets-errno", .install = errno_direct},
    {"stub-hook-sets-errno", .install = errno_through_stub},
    {0},
};
CC_REGISTER_FAULTS(faults)
