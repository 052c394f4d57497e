/* How a scenario stops the subject's sampler; see apps/Scenarios/Sampling/Subject.cs. */
#pragma once

#include "layer/core/call.h"
#include "os/thread.h"

/* The calls of the sampler's thread before which it can be stopped. None is in a suspension. */
typedef enum cc_trap {
    CC_TRAP_NOTHING,
    CC_TRAP_SUSPENSION,     /* SuspendRuntime */
    CC_TRAP_THREAD_ID,      /* one that takes a ThreadID */
    CC_TRAP_COLLECTIBLE_ID, /* one that takes an ID which dies with a collectible module */
    CC_TRAP_ANY_CALL,
    CC_TRAP_SPRUNG,
} cc_trap;

/* Stops the sampler at its next such call, until the next call of this or the end of Shutdown. */
CC_EXPORT void corcheck_trap_sampler(cc_trap trap);
CC_EXPORT BOOL corcheck_is_sampler_trapped(void);
