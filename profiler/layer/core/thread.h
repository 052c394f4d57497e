/* What the layer keeps for each thread. Its counters are in the trace, so after a crash they
 * still say what was checked and what was in progress. */
#pragma once

#include "layer/core/call.h"
#include "layer/core/stopwatch.h"
#include "log/visit.h"
#include "os/thread.h"
#include "trace/format.h"

/* What is counted beside methods and rules. */
typedef enum cc_step {
    CC_STEP_DIRECT_ENTER = CC_METHOD_COUNT + CC_RULE_COUNT,
    CC_STEP_DIRECT_LEAVE,
    CC_STEP_DIRECT_TAILCALL,
    CC_STEP_OPEN,
    CC_STEP_DLL_MAIN,
    CC_STEP_GET_CLASS_OBJECT,
    CC_STEP_CREATE,
    CC_STEP_CLOSE,
    CC_STEP_ERROR_DROPPED,
    CC_STEP_WARNING_DROPPED,
    CC_COUNTER_COUNT
} cc_step;

enum {
    CC_KNOWN_PAGES = 64
};

typedef struct cc_thread {
    cc_counter_block *counters;
    cc_call *innermost;
    cc_stopwatch stopwatch;
    bool working;           /* inside cc_work_begin, perhaps holding one of the layer's locks */
    bool is_runtimes;       /* the runtime has called the subject on it */
    uint32_t os_thread;     /* 0 while nobody uses this */
    uintptr_t proxied_from; /* an inner library's call of a proxy's SetEventMask, in progress */
    uintptr_t known_pages[CC_KNOWN_PAGES]; /* the cache of access.h */
    struct cc_thread *next;
} cc_thread;

/* Tells the trace what the counters count. Call it once, before all else here. */
void cc_threads_start(void);

extern CC_THREAD_LOCAL cc_thread *cc_current_thread;
cc_thread *cc_adopt_thread(void);

static inline cc_thread *cc_this_thread(void)
{
    return cc_current_thread ? cc_current_thread : cc_adopt_thread();
}

bool cc_is_runtimes_thread(uint32_t os_thread);
/* A callback of the subject's that some other thread is in. */
bool cc_find_callback_elsewhere(cc_activity *callback);
/* The earliest time in the counter `clock` of any other thread that is in a callback; or 0. It
 * takes no lock. */
uint64_t cc_oldest_callback_elsewhere(unsigned clock);
/* Whether some thread, this one included, is in one of these calls. */
bool cc_is_any_in_progress(const cc_activity *activities, size_t count);

/* `index` is a cc_activity or a cc_step. */
static inline cc_counter *cc_counter_for(unsigned index)
{
    return &cc_this_thread()->counters->counters[index];
}

/* Counts one check of the rule. */
static inline void cc_checked(cc_rule rule)
{
    cc_counter_for(CC_METHOD_COUNT + rule)->calls++;
}

/* Puts the call on its thread's chain of calls in progress, and starts its clock. */
void cc_call_push(cc_call *call);
/* Takes it off again, and counts its time. */
void cc_call_pop(cc_call *call);
/* The innermost callback in progress on this thread, or null. */
cc_call *cc_current_callback(void);
/* Set once the subject is known to handle a signal, with which it may stop threads anywhere. */
extern atomic_bool cc_subject_has_handlers;
/* Whether a signal has come since the runtime last called the profiler object on this thread. The
 * runtime must not then be asked for a name, for which it may call malloc. The same holds while
 * this thread keeps another stopped. This unwinds. */
bool cc_is_in_signal_handler(void);

/* Has every count of the step count as a check of the rule too. Call it once for each pair. */
void cc_count_step_as_check(cc_step step, cc_rule rule);

/* Has them count as calls of this inner library too. */
void cc_count_step_as_inners(cc_step step, const char *library);

/* Brackets a step, so that it shows as in progress. */
void cc_step_begin(cc_step step);
void cc_step_end(cc_step step);

/* These bracket the layer's own work, which keeps errno and may ask the runtime about IDs.
 * cc_work_begin returns false if the thread is already in such work, as when a signal handler has
 * interrupted it. In that case skip the work, and do not call cc_work_end. */
bool cc_work_begin(cc_visit *visit);
void cc_work_end(cc_visit visit);
