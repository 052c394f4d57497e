/* The thread that asks the runtime for ReJITs and reverts. A request suspends the runtime and takes
 * locks that a callback may be holding, so callbacks only queue the work. */
#pragma once

#include <stdatomic.h>

#include "api/api.h"
#include "reference/wrap_helper.h"

typedef struct cc_wrap_target {
    cc_wrap_site site;
    ModuleID module;
    mdMethodDef token;
    atomic_bool wanted;  /* is to have its wrapper, as against its original body */
    atomic_bool skipped; /* cannot be wrapped, and the log says why */
    atomic_bool may_have_inliners;
    struct cc_wrap_target *next; /* this and `queued` are the queue's, under its lock */
    bool queued;
    char name[];
} cc_wrap_target;

/* The target must last as long as the process. It waits in the queue until the thread starts. */
void cc_wrap_queue_add(cc_wrap_target *target);

/* False if the thread had been started or stopped before, or cannot start. */
bool cc_wrap_queue_start(void);
bool cc_wrap_queue_is_running(void);
void cc_wrap_queue_stop(void);

/* Waits until all that was queued has been requested. False if the thread is not running. */
bool cc_wrap_queue_flush(void);
/* Queues a revert, or a ReJIT again, for the targets that match, and returns how many change:
 * none, if the thread is not running. */
int32_t cc_wrap_queue_want(const char *patterns, bool wanted);
