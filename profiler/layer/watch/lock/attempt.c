#include "layer/watch/lock/attempt.h"

#include <errno.h>

#include "layer/core/part.h"
#include "layer/watch/intercept.h"

void (*_Atomic cc_after_release)(const cc_release *release);

cc_wait cc_begin_wait(const cc_attempt *made, bool is_timed, bool is_for_condition)
{
    cc_holder *own = made->own;
    cc_wait outer = own->wait;
    own->wait = (cc_wait){made->claim, ++own->waits, is_timed, is_for_condition, made->setting};
    cc_holder_end(own);
    return outer;
}

void cc_end_wait(const cc_attempt *made, const cc_wait *outer)
{
    cc_holder_begin();
    made->own->wait = *outer;
}

__attribute__((noinline)) static void note_return_with_lock(cc_holder *own, cc_setting *setting,
                                                            const cc_hold *hold)
{
    bool is_cooperative = setting->count > 0 && setting->held[0].mode == CC_SHARED;
    /* Between two preemptive callbacks, such as those of a compilation, nothing stops a thread. */
    if (own->life || setting->is_once ||
        !(is_cooperative || hold->is_cooperative || !setting->visit || !hold->visit))
        return;
    cc_claim running = cc_claim_to_run(hold);
    running.stack = cc_stack_top(CC_FRAMES_OF_A_HOLD);
    setting->count = 0;
    cc_note_edge(own, setting, &hold->claim, &running);
}

cc_release cc_note_release(cc_hold *hold)
{
    cc_holder *own = cc_holder_begin();
    if (!own)
        return (cc_release){0};
    cc_release done = {hold->depth == 1 ? hold->claim.id : 0, hold->claim.stack, own->number,
                       own->life};
    cc_setting setting;
    cc_find_setting(own, &setting);
    if (setting.visit != hold->visit && hold->depth == 1)
        note_return_with_lock(own, &setting, hold);
    cc_drop_hold(own, hold);
    cc_holder_end(own);
    return done;
}

void cc_tell_of_release(const cc_release *done)
{
    int saved_errno = errno;
    cc_after_release(done);
    errno = saved_errno;
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LOCK))
        return;
    cc_holders_start(cc_note_thread_end);
    cc_count_step_as_check(CC_METHOD_COUNT + CC_RULE_lock_order, CC_RULE_lock_relock);
    cc_count_step_as_check(CC_METHOD_COUNT + CC_RULE_lock_order, CC_RULE_lock_abandoned);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
