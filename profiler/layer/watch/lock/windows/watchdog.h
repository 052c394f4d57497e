/* Windows has no timed wait for a lock, and a loop of tries would change who gets it. So a thread
 * blocks as it would have, and a thread of the layer's looks whether it is in a deadlock. */
#pragma once

#include "layer/watch/lock/attempt.h"

/* cc_end_wait, which also withdraws what was reported of the wait. */
void cc_end_watched_wait(const cc_attempt *made, const cc_wait *outer);
