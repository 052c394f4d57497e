/* A soak: an app repeats a cycle in which things come and go, for as long as the layer asks.
 * apps/Scenarios/Soak/Cycle.cs is the other side. One thread makes these calls. */
#pragma once

#include "api/api.h"
#include "os/thread.h"

/* `thing` is as in "16 bytes for each thread that ended". The soak lasts for `least` of them if
 * nothing grows. A cache is taken to be full after `bound`; if that is 0, nothing is judged. */
CC_EXPORT void corcheck_soak_begin(const char *thing, uint32_t least, uint32_t bound,
                                   uint32_t most_milliseconds);
/* Says how many have died so far, and that all else is as it was at the last call. It may sleep. */
CC_EXPORT BOOL corcheck_soak_goes_on(uint32_t dead);

bool cc_has_soak_begun(void);
