/* Tells the witness what a thread was doing when it brought the process down. */
#include "asm/checked_call.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "os/witness.h"

static const struct {
    cc_step step;
    const char *name;
} load_steps[] = {
    {CC_STEP_OPEN, "dlopen"},
    {CC_STEP_DLL_MAIN, "DllMain"},
    {CC_STEP_GET_CLASS_OBJECT, "DllGetClassObject"},
    {CC_STEP_CREATE, "CreateInstance"},
    {CC_STEP_CLOSE, "dlclose"},
};

/* The chain of calls lies on the stack, which the subject may have written over. The counters do
 * not. */
static bool is_active(unsigned activity)
{
    return activity < CC_METHOD_COUNT && cc_counter_for(activity)->active > 0;
}

static cc_whereabouts of_this_thread(void)
{
    /* Not cc_this_thread, which may take a lock. */
    if (!cc_current_thread)
        return (cc_whereabouts){.during = ""};
    uint32_t thread = cc_current_thread->counters->thread;
    const cc_checked_frame *hook = cc_checked_thread.frame;
    if (hook)
        return (cc_whereabouts){"a direct hook", cc_checked_calls.hooks[hook->kind % 3], thread};
    const cc_call *call = cc_current_thread->innermost;
    while (call && is_active(call->activity) && cc_method_of(call)->is_api)
        call = call->outer;
    if (call && is_active(call->activity))
        return (cc_whereabouts){cc_call_name(call), call->site, thread};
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

static void start(void)
{
    cc_witness_consult(of_this_thread);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
