#include "layer/watch/stacks/informant.h"

#include "asm/checked_call.h"
#include "layer/core/injection.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/core/turn.h"
#include "layer/watch/lock/held.h"
#include "layer/watch/stacks/managed_frames.h"
#include "os/loader.h"
#include "os/stacks/libraries.h"
#include "os/stacks/stacks.h"
#include "os/tasks.h"
#include "os/witness.h"

enum {
    STUCK_NANOSECONDS = 500000000
};

static atomic_bool is_after_shutdown, has_deadlocked;
static _Atomic cc_stack injected;

static const struct {
    cc_step step;
    const char *name;
} load_steps[] = {
    {CC_STEP_OPEN, CC_OPEN_NAME},
    {CC_STEP_DLL_MAIN, "DllMain"},
    {CC_STEP_GET_CLASS_OBJECT, "DllGetClassObject"},
    {CC_STEP_CREATE, "CreateInstance"},
    {CC_STEP_CLOSE, CC_CLOSE_NAME},
};

/* The chain of calls lies on the stack, which the subject may have written over. The counters do
 * not. */
static bool is_active(unsigned activity)
{
    return activity < CC_METHOD_COUNT && cc_counter_for(activity)->active > 0;
}

static cc_whereabouts activity_of_this_thread(void)
{
    /* Not cc_this_thread, which may take a lock. */
    if (!cc_current_thread)
        return (cc_whereabouts){.during = ""};
    uint32_t thread = cc_current_thread->counters->thread;
    const cc_checked_frame *hook = cc_checked_thread.frame;
    if (hook)
        return (cc_whereabouts){"a direct hook", cc_checked_calls.hooks[hook->kind % 3],
                                .thread = thread};
    const cc_call *call = cc_current_thread->innermost;
    while (call && is_active(call->activity) && cc_method_of(call)->is_api)
        call = call->outer;
    if (call && is_active(call->activity))
        return (cc_whereabouts){cc_call_name(call), cc_entry_of(call), .thread = thread};
    for (cc_activity each = 0; each < CC_METHOD_COUNT; each++) {
        if (!cc_methods[each].is_api && is_active(each))
            return (cc_whereabouts){cc_activity_name(each), .thread = thread};
    }
    for (size_t i = 0; i < CC_LENGTH(load_steps); i++) {
        if (cc_counter_for(load_steps[i].step)->active)
            return (cc_whereabouts){load_steps[i].name, .thread = thread};
    }
    return (cc_whereabouts){"", .thread = thread};
}

static cc_whereabouts whereabouts(void)
{
    cc_whereabouts where = activity_of_this_thread();
    where.is_after_shutdown = is_after_shutdown;
    return where;
}

/* Under injection, it may be the layer that holds the callback. */
static bool is_another_stuck(void)
{
    uint64_t began = cc_oldest_callback_elsewhere(CC_METHOD_COUNT + CC_RULE_app_hang);
    return !cc_active_injection && began != 0 && began + STUCK_NANOSECONDS < cc_nanoseconds();
}

void cc_remember_deadlock(void)
{
    has_deadlocked = true;
}

static bool is_deadlocked(void)
{
    return has_deadlocked;
}

static void tell(cc_stack_listener *listener, const char *kind, uintptr_t lock, cc_stack stack)
{
    const cc_frame *frames = NULL;
    uintptr_t addresses[CC_DEEPEST_STACK];
    size_t count = stack ? cc_stack_frames(stack, &frames) : 0;
    for (size_t i = 0; i < count; i++)
        addresses[i] = cc_libraries[cc_frame_library(frames[i])].base + cc_frame_offset(frames[i]);
    listener(kind, lock, addresses, count);
}

static void list_locks(cc_stack_listener *listener)
{
    cc_held_lock locks[CC_MOST_HELD];
    size_t count = cc_held_locks(locks, CC_LENGTH(locks));
    for (size_t i = 0; i < count; i++)
        tell(listener, "holds", locks[i].address, locks[i].stack);
    if (cc_awaited_lock(locks))
        tell(listener, "awaits", locks->address, locks->stack);
}

void cc_remember_injected_call(void)
{
    cc_stack here = cc_stack_here();
    if (here)
        injected = here;
}

static void tell_injected_call(cc_stack_listener *listener)
{
    if (injected)
        tell(listener, "injected", 0, injected);
}

static void note_shutdown(cc_call *callback)
{
    (void)callback;
    is_after_shutdown = true;
}

static void start(void)
{
    static const cc_informant informant = {
        whereabouts, cc_is_subjects,     is_another_stuck,       is_deadlocked,
        list_locks,  tell_injected_call, cc_list_managed_frames, cc_make_others_safe_to_kill,
    };
    cc_witness_consult(&informant);
}

static const cc_observer observers[] = {
    {CC_SUBJECT_RETURNED, note_shutdown, CC_ONLY(CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .start = start)
