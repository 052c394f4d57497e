/* The runtime's waits, as locks: which of them a thread holds, by the calls that it is in. */
#pragma once

#include "layer/watch/lock/holder.h"

/* Safe in a signal handler. */
void cc_find_setting(cc_holder *own, cc_setting *setting);

/* Null if the thread does not hold that lock of the runtime's. */
static inline const cc_claim *cc_claim_in(const cc_setting *setting, cc_lock_id id)
{
    for (size_t i = 0; i < setting->count; i++) {
        if (setting->held[i].id == id)
            return &setting->held[i];
    }
    return NULL;
}

/* The claim of a thread that may be stopped where it is: by the subject, or by the runtime too. */
static inline cc_claim cc_claim_to_go_on(const cc_claim *held, bool by_runtime_too)
{
    return (cc_claim){CC_STOP_LOCK, .place = held->place,
                      .mode = by_runtime_too ? CC_QUEUED : CC_SHARED};
}

/* The claim of a thread that the runtime may stop, because it goes back to managed code. */
static inline cc_claim cc_claim_to_run(const cc_hold *hold)
{
    return (cc_claim){CC_SUSPENSION_LOCK, .place = hold->claim.place, .mode = CC_QUEUED};
}
