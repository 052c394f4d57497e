/* Threads and the process. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A thread's first access may be inside a hook or a signal handler, and must not allocate. With the
 * default model it would on glibc. musl allocates for every thread in dlopen, and refuses to load
 * a library that has the other model. For Windows, see os/windows/threading/thread_local.h. */
#if defined(CC_MUSL) || defined(_WIN32)
#define CC_THREAD_LOCAL _Thread_local
#else
#define CC_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#endif

#ifdef _WIN32
#define CC_EXPORT __declspec(dllexport)
#define CC_THREADS_CAN_BE_STOPPED 1 /* by another thread, at any instruction */
typedef void *cc_lock;              /* an SRWLOCK */
#define CC_LOCK_INITIALIZER 0
typedef void *cc_once; /* an INIT_ONCE */
#define CC_ONCE_INITIALIZER 0
#else
#include <pthread.h>
#define CC_EXPORT __attribute__((visibility("default")))
#define CC_THREADS_CAN_BE_STOPPED 0
typedef pthread_mutex_t cc_lock;
#define CC_LOCK_INITIALIZER PTHREAD_MUTEX_INITIALIZER
typedef pthread_once_t cc_once;
#define CC_ONCE_INITIALIZER PTHREAD_ONCE_INIT
#endif

typedef struct cc_signal_hold {
    unsigned depth;
    uint64_t deferred; /* bit 0 is signal 1 */
} cc_signal_hold;

extern CC_THREAD_LOCAL volatile cc_signal_hold cc_thread_hold;
void cc_unblock_deferred_signals(void);

/* These bracket a short step that a signal handler must neither repeat nor stop. They make no
 * system call: a handler that finds the thread in such a step calls cc_defer_signal. */
static inline void cc_hold_signals(void)
{
    cc_thread_hold.depth++;
    atomic_signal_fence(memory_order_seq_cst);
}

static inline void cc_release_signals(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (--cc_thread_hold.depth == 0 && cc_thread_hold.deferred)
        cc_unblock_deferred_signals();
}

static inline bool cc_are_signals_held(void)
{
    return cc_thread_hold.depth > 0;
}

/* Takes a handler's three arguments, and has the kernel deliver the signal again at the release.
 * False if it will not. */
bool cc_defer_signal(int number, void *details, void *context);

/* A lock holds signals too. */
void cc_lock_take(cc_lock *lock);
void cc_lock_drop(cc_lock *lock);

/* Only the first call does the work, and the others wait for that. */
void cc_call_once(cc_once *once, void (*work)(void));

uint32_t cc_process_id(void);
uint32_t cc_thread_id(void);
/* Of the thread that the process began with. */
uint32_t cc_main_thread_id(void);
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
