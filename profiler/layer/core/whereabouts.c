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

static cc_whereabouts of_this_thread(void)
{
    /* Not cc_this_thread, which may take a lock. */
    if (!cc_current_thread)
        return (cc_whereabouts){.during = ""};
    uint32_t thread = cc_current_thread->counters->thread;
    const cc_checked_frame *hook = cc_checked_thread.frame;
    if (hook)
        return (cc_whereabouts){"a direct hook", cc_checked_calls.hooks[hook->kind % 3], thread};
    const cc_call *callback = cc_current_callback();
    if (callback)
        return (cc_whereabouts){cc_call_name(callback), callback->site, thread};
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
