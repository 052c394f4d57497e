/* A lock with a condition, and a thread that can be joined with a time limit. */
#pragma once

#include <stdbool.h>

#include "os/thread.h"

#ifdef _WIN32
typedef void *cc_condition; /* a CONDITION_VARIABLE */
#define CC_CONDITION_INITIALIZER 0
typedef void *cc_own_thread;
#else
typedef pthread_cond_t cc_condition;
#define CC_CONDITION_INITIALIZER PTHREAD_COND_INITIALIZER
typedef pthread_t cc_own_thread;
#endif

typedef struct cc_monitor {
    cc_lock lock;
    cc_condition changed;
} cc_monitor;

#define CC_MONITOR_INITIALIZER                                                                     \
    {                                                                                              \
        CC_LOCK_INITIALIZER, CC_CONDITION_INITIALIZER                                              \
    }

/* Call these with the lock held. A wait may end for no reason. */
void cc_monitor_wait(cc_monitor *monitor);
void cc_monitor_wake_all(cc_monitor *monitor);

/* `name` has at most 15 characters. */
bool cc_own_thread_start(cc_own_thread *thread, const char *name, void *(*run)(void *));
/* False if the thread is still running after that long. */
bool cc_own_thread_join(cc_own_thread thread, unsigned seconds);

/* Waits for it. False if no thread can start. */
bool cc_call_on_new_thread(void *(*work)(void *), void *argument);
