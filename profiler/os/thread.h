/* Threads and the process. */
#pragma once

#include <pthread.h>
#include <stdint.h>

/* The default model would allocate at a thread's first access, which may be inside a hook. */
#define CC_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define CC_EXPORT __attribute__((visibility("default")))

typedef pthread_mutex_t cc_lock;
#define CC_LOCK_INITIALIZER PTHREAD_MUTEX_INITIALIZER

void cc_lock_take(cc_lock *lock);
void cc_lock_drop(cc_lock *lock);

uint32_t cc_process_id(void);
uint32_t cc_thread_id(void);
/* The system's monotonic clock. */
uint64_t cc_nanoseconds(void);
/* The same clock, some milliseconds behind, and several times cheaper to read. */
uint64_t cc_rough_nanoseconds(void);
void cc_sleep_milliseconds(unsigned milliseconds);

/* Calls `handler` when the calling thread ends, and perhaps when others do. A library has room for
 * a few handlers; a thread that asks again while it is ending is called again. */
void cc_at_thread_exit(void (*handler)(void));
/* Cancels those for good, and waits for any that is running. */
void cc_ignore_thread_exits(void);
/* Calls `handler` in the child of every later fork. */
void cc_at_fork_in_child(void (*handler)(void));
