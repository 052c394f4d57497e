#include "layer/state/suspension.h"

#include <stdatomic.h>

#include "layer/core/part.h"
#include "layer/core/thread.h"

static const cc_thread *_Atomic suspender;
static CC_LASTING CC_THREAD_LOCAL bool last_attempt_failed;

bool cc_subject_holds_suspension(void)
{
    return suspender;
}

bool cc_has_suspended_here(void)
{
    return suspender == cc_this_thread();
}

bool cc_suspension_has_failed_here(void)
{
    return last_attempt_failed;
}

bool cc_end_suspension(void)
{
    return atomic_exchange(&suspender, NULL);
}

static void note_injected_failure(const cc_call *request)
{
    last_attempt_failed |= request->activity == CC_API_Info_SuspendRuntime;
}

static void note_suspension(cc_call *request)
{
    last_attempt_failed = FAILED(cc_result_of(request));
    if (!last_attempt_failed)
        suspender = cc_this_thread();
}

static void note_failed_resumption(cc_call *request)
{
    if (FAILED(cc_result_of(request)))
        suspender = cc_this_thread();
}

static void forget(void)
{
    suspender = NULL;
}

static const cc_observer observers[] = {
    {CC_NOTE_RESULT, note_suspension, CC_ONLY(CC_API_Info_SuspendRuntime)},
    {CC_NOTE_RESULT, note_failed_resumption, CC_ONLY(CC_API_Info_ResumeRuntime)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers, .request_intercepted = note_injected_failure)
