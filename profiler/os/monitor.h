/* A lock with a condition, and a thread that can be joined with a time limit. */
#pragma once

#include <stdbool.h>

#include "os/thread.h"

typedef struct cc_monitor {
    cc_lock lock;
    pthread_cond_t changed;
} cc_monitor;

#define CC_MONITOR_INITIALIZER                                                                     \
    {                                                                                              \
        CC_LOCK_INITIALIZER, PTHREAD_COND_INITIALIZER                                              \
    }

/* Call these with the lock held. A wait may end for no reason. */
void cc_monitor_wait(cc_monitor *monitor);
void cc_monitor_wake_all(cc_monitor *monitor);

typedef pthread_t cc_own_thread;

/* `name` has at most 15 characters. */
bool cc_own_thread_start(cc_own_thread *thread, const char *name, void *(*run)(void *));
/* False if the thread is still running after that long. */
bool cc_own_thread_join(cc_own_thread thread, unsigned seconds);
