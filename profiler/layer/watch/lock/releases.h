/* Lets an injector see each of the subject's releases of a lock, if `lock` is watched. */
#pragma once

#include "layer/watch/lock/claim.h"

typedef struct cc_release {
    cc_lock_id lock; /* which may have been freed by now */
    cc_stack taken_at;
    uint64_t thread;
    bool is_own_thread; /* the subject started it */
} cc_release;

/* Called just after the release, perhaps in a signal handler. It need not keep errno. */
extern void (*_Atomic cc_after_release)(const cc_release *release);
