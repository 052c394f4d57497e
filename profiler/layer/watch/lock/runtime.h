/* The runtime's waits, as locks: which of them a thread holds, by the calls that it is in. */
#pragma once

#include "layer/watch/lock/holder.h"

/* Safe in a signal handler. */
void cc_find_setting(cc_holder *own, cc_setting *setting);

/* The claim of a thread that the runtime may stop, because it goes back to managed code. */
static inline cc_claim cc_claim_to_run(const cc_hold *hold)
{
    return (cc_claim){CC_SUSPENSION_LOCK, .place = hold->claim.place, .mode = CC_QUEUED};
}
