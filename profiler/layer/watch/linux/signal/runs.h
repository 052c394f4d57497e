/* A run is one call of a handler of the subject's. A handler need not return, so a thread keeps
 * only a hint that it is in one, and the stack has the last word. */
#pragma once

#include "layer/watch/linux/signal/stand_ins.h"
#include "os/stacks/stacks.h"
#include "os/thread.h"

typedef struct cc_run {
    cc_handler *handler;
    int number;
} cc_run;

typedef struct cc_run_hint {
    const cc_run *run; /* null if there is none; it may point into a frame that is gone */
    bool has_jumped;   /* it has called longjmp */
    bool has_allocated;
} cc_run_hint;

extern CC_THREAD_LOCAL volatile cc_run_hint cc_thread_run;

/* Call it once, before all else here. */
void cc_runs_start(void);
void cc_run_handler(cc_handler *handler, int number, siginfo_t *details, void *context);

/* Whether a handler is to blame for a call of the C library. */
typedef struct cc_blame {
    cc_run run;          /* zeroed if none is */
    cc_stack stack;      /* from the subject's innermost frame out to the handler */
    bool is_last_call;   /* the handler has jumped there, and so left no frame */
    bool through_loader; /* the dynamic loader made the call on the subject's behalf */
} cc_blame;

cc_blame cc_blame_for(cc_caller caller);
