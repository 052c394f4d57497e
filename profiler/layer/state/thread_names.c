/* Tells the trace which ThreadID each of its threads is, and what the app has named it. */
#include "layer/core/part.h"
#include "layer/core/settings.h"
#include "log/catch_up.h"
#include "log/process.h"

static void note_assignment(cc_call *callback)
{
    cc_thread_assigned(callback->arguments[0], (OSThreadID)callback->arguments[1]);
}

static void note_name(cc_call *callback)
{
    const uintptr_t *arguments = callback->arguments;
    cc_thread_named(arguments[0], (const WCHAR *)arguments[2], (uint32_t)arguments[1]);
}

/* A thread that was running before an attach gets no ThreadAssignedToOSThread. */
static void introduce_thread(cc_call *callback)
{
    if (callback->self)
        cc_introduce_thread();
}

static bool is_logged(cc_activity activity)
{
    (void)activity;
    return cc_layer_settings.log;
}

static const cc_observer observers[] = {
    {CC_NOTE_CALLBACK, note_assignment, CC_ONLY(CC_ON_ThreadAssignedToOSThread)},
    {CC_NOTE_CALLBACK, note_name, CC_ONLY(CC_ON_ThreadNameChanged)},
    {CC_NOTE_CALLBACK, introduce_thread, CC_WHERE(is_logged)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
