/* The books of one call that takes or releases a lock, for each system's wrappers. Safe in a signal
 * handler; all of it keeps errno. */
#pragma once

#include "base/hash.h"
#include "layer/watch/lock/graph.h"
#include "layer/watch/lock/overlap.h"
#include "layer/watch/lock/releases.h"
#include "layer/watch/lock/runtime.h"

typedef struct cc_attempt {
    void *lock;
    cc_holder *own;
    cc_setting setting;
    cc_claim claim;
} cc_attempt;

/* Leaves the holder busy. False if the call must go unwatched. */
static inline bool cc_attempt_begin(cc_attempt *made, void *lock)
{
    made->lock = lock;
    if (!(made->own = cc_holder_begin()))
        return false;
    cc_find_setting(made->own, &made->setting);
    return true;
}

static inline void cc_attempt_claim(cc_attempt *made, cc_caller caller, cc_lock_id id,
                                    cc_lock_kind kind, cc_lock_mode mode)
{
    uint64_t key = cc_mix(caller.return_address + id, caller.stack_pointer);
    cc_recent_stack *recent = &made->own->recent[(key >> 32) % CC_RECENT_STACKS];
    if (!cc_is_on_trail(&recent->trail, caller))
        recent->stack = cc_stack_with_trail(caller, CC_FRAMES_OF_A_HOLD, &recent->trail);
    made->claim =
        (cc_claim){id, (uintptr_t)made->lock, recent->stack, made->setting.place, kind, mode};
    if (cc_current_thread)
        cc_checked(CC_RULE_lock_order);
    if (made->setting.count > 0 && made->setting.held[0].id < CC_LOADER_LOCK)
        cc_checked(CC_RULE_lock_runtime_wait);
}

/* For a writer. No reader runs beside the subject's start. */
static inline bool cc_may_meet_readers(const cc_attempt *made)
{
    return cc_occasion_now(made->own, &made->setting).actor != CC_BY_START;
}

/* For a call that does not give up. */
static inline void cc_attempt_note_order(const cc_attempt *made)
{
    const cc_hold *again = cc_hold_at(made->own, made->claim.address);
    if (!again || again->claim.id != made->claim.id)
        cc_note_order(made->own, &made->setting, &made->claim);
    else if (made->claim.mode == CC_QUEUED && again->claim.kind == made->claim.kind)
        cc_note_edge(made->own, &made->setting, &again->claim, &made->claim);
}

/* The holder is not busy between these two. A signal handler may take locks during the wait, and
 * may itself have interrupted one, which the first returns. */
cc_wait cc_begin_wait(const cc_attempt *made, bool is_timed, bool is_for_condition);
void cc_end_wait(const cc_attempt *made, const cc_wait *outer);

static inline cc_hold *cc_own_hold_at(const void *lock)
{
    cc_holder *own = cc_own_holder;
    return own ? cc_hold_at(own, (uintptr_t)lock) : NULL;
}

/* Before the real release, after which another thread may free the lock. The result's `lock` is 0
 * if the thread still holds it. */
cc_release cc_note_release(cc_hold *hold);
/* After it, if there is an injector to tell. */
void cc_tell_of_release(const cc_release *done);
