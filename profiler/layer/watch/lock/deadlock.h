/* Notices that a thread really is stuck, and reports that. It ends the process if no thread is left
 * that could help. No deadlock can be broken safely, since each thread in it is in the middle of
 * changing what its lock protects. */
#pragma once

#include "layer/core/report.h"
#include "layer/watch/lock/holder.h"

/* Starts zeroed, for each wait. */
typedef struct cc_vigil {
    uint64_t digest, since; /* of what the last look saw, and when that was first seen */
    cc_finding_number finding;
} cc_vigil;

/* Call it every so often while `own->wait` lasts, on any thread. Safe in a signal handler. */
void cc_look_for_deadlock(const cc_holder *own, cc_vigil *vigil);
void cc_end_vigil(const cc_vigil *vigil);
