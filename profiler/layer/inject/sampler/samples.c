/* Counts the subject's samples. Each kind of sampler gives itself away differently: it walks
 * threads while the runtime is suspended, interrupts them with a signal, or looks up the addresses
 * that a handler or the runtime's own sampler has collected. */
#include "layer/inject/sampler/samples.h"

#include "asm/checked_call.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/state/mask.h"
#include "layer/state/suspension.h"
#include "log/events.h"

static CC_LASTING _Atomic uint32_t samples, suspended_samples;
static CC_LASTING atomic_bool has_walked_in_suspension, has_timer_handler;
static CC_LASTING CC_THREAD_LOCAL bool has_sampled_here;

BOOL corcheck_may_sample(void)
{
    return corcheck_samples() > 0 || has_timer_handler ||
           cc_subject_has_had(COR_PRF_ENABLE_STACK_SNAPSHOT);
}

uint32_t corcheck_samples(void)
{
    /* That rule is checked once for each run of a handler of the subject's on this thread. */
    return samples + (uint32_t)cc_counter_for(CC_METHOD_COUNT + CC_RULE_signal_errno)->calls;
}

uint32_t corcheck_suspended_samples(void)
{
    return suspended_samples;
}

static void note(void (*log)(void))
{
    cc_visit visit;
    if (cc_work_begin(&visit)) {
        log();
        cc_work_end(visit);
    }
}

void corcheck_note_sampled(void)
{
    note(cc_log_SubjectSampled);
}

void corcheck_note_unloaded(void)
{
    note(cc_log_SampledModuleUnloaded);
}

void cc_note_timer_handler(void)
{
    has_timer_handler = true;
}

bool cc_has_sampled_here(void)
{
    return has_sampled_here;
}

/* A stack that is taken in a callback or a hook describes that event, and is no sample. */
static void note_sign(cc_call *request)
{
    const cc_call *callback = cc_current_callback();
    if (cc_checked_thread.frame ||
        (callback && callback->activity != CC_ON_EventPipeEventDelivered))
        return;
    if (!cc_subject_holds_suspension())
        samples +=
            request->activity != CC_API_Info_DoStackSnapshot || SUCCEEDED(cc_result_of(request));
    else
        has_walked_in_suspension = true;
}

static void note_resumption(cc_call *request)
{
    (void)request;
    if (atomic_exchange(&has_walked_in_suspension, false)) {
        has_sampled_here = true;
        suspended_samples++;
        samples++;
    }
}

static const cc_observer observers[] = {
    {CC_NOTE_RESULT, note_sign,
     CC_ONLY(CC_API_Info_DoStackSnapshot, CC_API_Info_GetFunctionFromIP,
             CC_API_Info_GetFunctionFromIP2, CC_API_Info_GetFunctionFromIP3)},
    {CC_NOTE_RESULT, note_resumption, CC_ONLY(CC_API_Info_ResumeRuntime)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
