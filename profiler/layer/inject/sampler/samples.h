/* What a scenario may ask about the subject's sampler; see apps/Scenarios/Sampling/Subject.cs. */
#pragma once

#include "layer/core/call.h"
#include "os/thread.h"

/* Whether the subject has sampled, or has prepared to. */
CC_EXPORT BOOL corcheck_may_sample(void);
/* These rise with each sample: one taken in any way, and one taken with the runtime suspended. */
CC_EXPORT uint32_t corcheck_samples(void);
CC_EXPORT uint32_t corcheck_suspended_samples(void);
/* Logs that the subject has sampled the scenario. */
CC_EXPORT void corcheck_note_sampled(void);
/* Logs that the module in which it was to sample has unloaded. */
CC_EXPORT void corcheck_note_unloaded(void);

/* For the layer: whether the calling thread has taken samples with the runtime suspended. */
bool cc_has_sampled_here(void);
/* The subject handles a signal of the kind that drives a sampler. */
void cc_note_timer_handler(void);
