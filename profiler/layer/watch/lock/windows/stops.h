/* The threads that the subject stops, with SuspendThread or with DoStackSnapshot. */
#pragma once

#include "layer/watch/lock/attempt.h"

/* The thread has just taken a lock. If it is one that the subject stops, it may be stopped with
 * that lock. Its holder is busy. */
void cc_note_exposure(const cc_attempt *made);

/* The thread wants this lock while it keeps another stopped. From now on, a thread that holds the
 * lock gets a moment to release it before it is stopped. */
void cc_note_stoppers_need(const cc_claim *stop, cc_lock_id id);

typedef enum cc_common_lock {
    CC_NEEDS_HEAP,
    CC_NEEDS_LOADER
} cc_common_lock;

/* The same for a lock that any thread may hold, which is a finding at once. `deed` is such as
 * "frees memory". */
void cc_report_stoppers_need(cc_common_lock lock, const char *deed);
