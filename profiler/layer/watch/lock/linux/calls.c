/* Stands in front of the subject's calls on its locks.
 *
 * A lock that is free costs one try. For one that is not, the thread waits in slices, and looks
 * between them whether it is in a deadlock. */
#include <errno.h>
#include <sched.h>

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/attempt.h"
#include "layer/watch/lock/deadlock.h"
#include "layer/watch/lock/linux/identity.h"

enum {
    SLICE_NANOSECONDS = 50000000,
    SECOND = 1000000000,
    SPINS = 256
};

#define BLOCKING(X)                                                                                \
    X(pthread_mutex_lock, CC_MUTEX, pthread_mutex_t)                                               \
    X(pthread_rwlock_rdlock, CC_READ_LOCK, pthread_rwlock_t)                                       \
    X(pthread_rwlock_wrlock, CC_WRITE_LOCK, pthread_rwlock_t)                                      \
    X(pthread_spin_lock, CC_SPIN_LOCK, pthread_spinlock_t)
#define TRYING(X)                                                                                  \
    X(pthread_mutex_trylock, CC_MUTEX, pthread_mutex_t)                                            \
    X(mtx_trylock, CC_MUTEX, mtx_t)                                                                \
    X(pthread_rwlock_tryrdlock, CC_READ_LOCK, pthread_rwlock_t)                                    \
    X(pthread_rwlock_trywrlock, CC_WRITE_LOCK, pthread_rwlock_t)                                   \
    X(pthread_spin_trylock, CC_SPIN_LOCK, pthread_spinlock_t)
#define TIMED(X)                                                                                   \
    X(pthread_mutex_timedlock, CC_MUTEX, pthread_mutex_t)                                          \
    X(mtx_timedlock, CC_MUTEX, mtx_t)                                                              \
    X(pthread_rwlock_timedrdlock, CC_READ_LOCK, pthread_rwlock_t)                                  \
    X(pthread_rwlock_timedwrlock, CC_WRITE_LOCK, pthread_rwlock_t)
#define CLOCKED(X)                                                                                 \
    X(pthread_mutex_clocklock, CC_MUTEX, pthread_mutex_t)                                          \
    X(pthread_rwlock_clockrdlock, CC_READ_LOCK, pthread_rwlock_t)                                  \
    X(pthread_rwlock_clockwrlock, CC_WRITE_LOCK, pthread_rwlock_t)
#define RELEASING(X)                                                                               \
    X(pthread_mutex_unlock, CC_MUTEX, pthread_mutex_t)                                             \
    X(mtx_unlock, CC_MUTEX, mtx_t)                                                                 \
    X(pthread_rwlock_unlock, CC_WRITE_LOCK, pthread_rwlock_t)                                      \
    X(pthread_spin_unlock, CC_SPIN_LOCK, pthread_spinlock_t)
#define CONDITIONS(X)                                                                              \
    X(pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t * mutex),                    \
      (condition, mutex))                                                                          \
    X(pthread_cond_timedwait,                                                                      \
      (pthread_cond_t * condition, pthread_mutex_t * mutex, const struct timespec *until),         \
      (condition, mutex, until))                                                                   \
    X(pthread_cond_clockwait,                                                                      \
      (pthread_cond_t * condition, pthread_mutex_t * mutex, clockid_t clock,                       \
       const struct timespec *until),                                                              \
      (condition, mutex, clock, until))                                                            \
    X(cnd_wait, (cnd_t * condition, mtx_t * mutex), (condition, mutex))                            \
    X(cnd_timedwait, (cnd_t * condition, mtx_t * mutex, const struct timespec *until),             \
      (condition, mutex, until))
#define OF_THE_SUBJECT(X) BLOCKING(X) X(mtx_lock, ) TRYING(X) TIMED(X) CLOCKED(X) CONDITIONS(X)
/* A release that is a function's last act leaves no frame to say whose it is. */
#define OF_ANYONE(X) RELEASING(X) X(pthread_mutex_init, ) X(pthread_spin_init, )

#define DECLARE(name, ...) static CC_LASTING cc_libc_##name *next_##name;
OF_THE_SUBJECT(DECLARE)
OF_ANYONE(DECLARE)

static inline bool is_taken(int result)
{
    return result == 0 || result == EOWNERDEAD;
}

static inline cc_lock_id id_of(void *lock, cc_lock_kind kind)
{
    return kind == CC_MUTEX       ? cc_mutex_id(lock)
           : kind == CC_SPIN_LOCK ? cc_id_by_address((uintptr_t)lock)
                                  : cc_rwlock_id(lock);
}

/* Leaves the holder busy. Inlined, so that its caller is the wrapper's. */
__attribute__((always_inline)) static inline bool begin(cc_attempt *made, void *lock,
                                                        cc_lock_kind kind)
{
    if (!cc_attempt_begin(made, lock))
        return false;
    cc_lock_mode mode = kind == CC_READ_LOCK ? cc_reading_mode(lock) : CC_EXCLUSIVE;
    cc_attempt_claim(made, CC_CALLER, id_of(lock, kind), kind, mode);
    return true;
}

static inline void finish(const cc_attempt *made, int result)
{
    if (is_taken(result)) {
        bool is_robust = made->claim.kind == CC_MUTEX && cc_is_robust(made->lock);
        cc_add_hold(made->own, &made->claim, &made->setting, is_robust);
    }
    cc_holder_end(made->own);
}

static inline void note_order(const cc_attempt *made)
{
    if (made->claim.kind == CC_WRITE_LOCK && cc_may_meet_readers(made))
        cc_note_writer(made->lock);
    cc_attempt_note_order(made);
}

static int end_wait(const cc_attempt *made, const cc_wait *outer, int result)
{
    cc_end_wait(made, outer);
    finish(made, result);
    return result;
}

static inline int try_once(void *lock, cc_lock_kind kind)
{
    return kind == CC_MUTEX        ? CC_REAL(pthread_mutex_trylock)(lock)
           : kind == CC_READ_LOCK  ? CC_REAL(pthread_rwlock_tryrdlock)(lock)
           : kind == CC_WRITE_LOCK ? CC_REAL(pthread_rwlock_trywrlock)(lock)
                                   : CC_REAL(pthread_spin_trylock)(lock);
}

static int spin_for_a_slice(void *lock)
{
    for (uint64_t end = cc_nanoseconds() + SLICE_NANOSECONDS; cc_nanoseconds() < end;) {
        for (int i = 0; i < SPINS; i++) {
            if (try_once(lock, CC_SPIN_LOCK) == 0)
                return 0;
        }
        sched_yield();
    }
    return ETIMEDOUT;
}

static int wait_for_a_slice(void *lock, cc_lock_kind kind)
{
    if (kind == CC_SPIN_LOCK)
        return spin_for_a_slice(lock);
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + SLICE_NANOSECONDS) / SECOND;
    until.tv_nsec = (until.tv_nsec + SLICE_NANOSECONDS) % SECOND;
    return kind == CC_MUTEX       ? CC_REAL(pthread_mutex_timedlock)(lock, &until)
           : kind == CC_READ_LOCK ? CC_REAL(pthread_rwlock_timedrdlock)(lock, &until)
                                  : CC_REAL(pthread_rwlock_timedwrlock)(lock, &until);
}

__attribute__((noinline)) static int wait_watchfully(const cc_attempt *made)
{
    cc_holder *own = made->own;
    cc_wait outer = cc_begin_wait(made, false, false);
    cc_vigil vigil = {0};
    int result;
    while ((result = wait_for_a_slice(made->lock, made->claim.kind)) == ETIMEDOUT) {
        int saved_errno = errno;
        cc_holder_begin();
        own->wait.claim.stack = cc_stack_here();
        cc_look_for_deadlock(own, &vigil);
        cc_holder_end(own);
        errno = saved_errno;
    }
    cc_end_vigil(&vigil);
    return end_wait(made, &outer, result);
}

/* The try comes first, so that a bad pointer faults in the C library, as it would have. Returns
 * EBUSY if the call goes unwatched, and the caller must do the waiting. */
__attribute__((always_inline)) static inline int take(void *lock, cc_lock_kind kind)
{
    int result = try_once(lock, kind);
    cc_attempt made;
    if (!begin(&made, lock, kind))
        return result;
    note_order(&made);
    if (result == EBUSY)
        return wait_watchfully(&made);
    finish(&made, result);
    return result;
}

static inline bool is_known(void *lock, cc_lock_kind kind)
{
    return lock && (kind == CC_SPIN_LOCK ||
                    (kind == CC_MUTEX ? cc_is_numbered_mutex(lock) : cc_is_numbered_rwlock(lock)));
}

static inline cc_release release(void *lock, cc_lock_kind kind)
{
    cc_hold *hold = cc_own_hold_at(lock);
    if (hold)
        return cc_note_release(hold);
    /* A cancelled thread never returns from its condition wait, but has the mutex. */
    cc_wait *wait = cc_own_holder ? &cc_own_holder->wait : NULL;
    if (wait && wait->is_for_condition && wait->claim.address == (uintptr_t)lock)
        *wait = (cc_wait){0};
    if (is_known(lock, kind))
        cc_drop_hold_elsewhere((uintptr_t)lock);
    return (cc_release){0};
}

/* Whether release() has work. Most locks are the runtime's, and their release must take next to no
 * stack: an overflow while one is still held can hang the runtime's handler, which needs it too. */
static inline bool may_be_watched(void *lock, cc_lock_kind kind)
{
    const cc_holder *own = cc_own_holder;
    return (own && (own->count > 0 || own->wait.is_for_condition)) || is_known(lock, kind);
}

static int tell_injector(const cc_release *done, int result)
{
    cc_tell_of_release(done);
    return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WATCH_BLOCKING(name, kind, type)                                                           \
    static int watch_##name(type *lock)                                                            \
    {                                                                                              \
        int result = take((void *)lock, kind);                                                     \
        return result == EBUSY ? next_##name(lock) : result;                                       \
    }
/* These can give up, so they add no edge. C11's results are like the others in that 0 is good. */
#define WATCH_TRYING(name, kind, type)                                                             \
    static int watch_##name(type *lock)                                                            \
    {                                                                                              \
        int result = next_##name(lock);                                                            \
        cc_attempt made;                                                                           \
        if (is_taken(result) && begin(&made, (void *)lock, kind))                                  \
            finish(&made, result);                                                                 \
        return result;                                                                             \
    }
#define WATCH_WITH_LIMIT(name, kind, parameters, arguments)                                        \
    static int watch_##name parameters                                                             \
    {                                                                                              \
        cc_attempt made;                                                                           \
        if (!begin(&made, lock, kind))                                                             \
            return next_##name arguments;                                                          \
        cc_wait outer = cc_begin_wait(&made, true, false);                                         \
        return end_wait(&made, &outer, next_##name arguments);                                     \
    }
#define WATCH_TIMED(name, kind, type)                                                              \
    WATCH_WITH_LIMIT(name, kind, (type * lock, const struct timespec *until), (lock, until))
#define WATCH_CLOCKED(name, kind, type)                                                            \
    WATCH_WITH_LIMIT(name, kind, (type * lock, clockid_t clock, const struct timespec *until),     \
                     (lock, clock, until))
#define WATCH_RELEASING(name, kind, type)                                                          \
    __attribute__((noinline)) static int watchfully_##name(type *lock)                             \
    {                                                                                              \
        cc_release done = release((void *)lock, kind);                                             \
        if (done.lock && cc_after_release)                                                         \
            return tell_injector(&done, next_##name(lock));                                        \
        return next_##name(lock);                                                                  \
    }                                                                                              \
    static int watch_##name(type *lock)                                                            \
    {                                                                                              \
        return may_be_watched((void *)lock, kind) ? watchfully_##name(lock) : next_##name(lock);   \
    }
/* The thread takes the mutex again whatever the result, and with no limit on that wait. */
#define WATCH_CONDITION(name, parameters, arguments)                                               \
    static int watch_##name parameters                                                             \
    {                                                                                              \
        cc_attempt made;                                                                           \
        release(mutex, CC_MUTEX);                                                                  \
        if (!begin(&made, mutex, CC_MUTEX))                                                        \
            return next_##name arguments;                                                          \
        note_order(&made);                                                                         \
        cc_wait outer = cc_begin_wait(&made, false, true);                                         \
        int result = next_##name arguments;                                                        \
        end_wait(&made, &outer, result == EPERM ? result : 0);                                     \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
BLOCKING(WATCH_BLOCKING)
TRYING(WATCH_TRYING)
TIMED(WATCH_TIMED)
CLOCKED(WATCH_CLOCKED)
RELEASING(WATCH_RELEASING)
CONDITIONS(WATCH_CONDITION)

/* In glibc, an mtx_t is a pthread_mutex_t. */
static int watch_mtx_lock(mtx_t *lock)
{
    int result = take(lock, CC_MUTEX);
    return result == EBUSY ? next_mtx_lock(lock) : result == 0 ? thrd_success : thrd_error;
}

static int watch_pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *kind)
{
    int result = next_pthread_mutex_init(mutex, kind);
    if (result == 0 && !cc_has_room_for_number(mutex))
        cc_note_initialisation((uintptr_t)mutex);
    return result;
}

static int watch_pthread_spin_init(pthread_spinlock_t *lock, int is_shared)
{
    cc_note_initialisation((uintptr_t)lock);
    return next_pthread_spin_init(lock, is_shared);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LOCK))
        return;
#define FOR_THE_SUBJECT(name, ...)                                                                 \
    CC_INTERCEPT(name, CC_SUBJECT_PROVIDE, watch_##name, &next_##name);
#define FOR_ANYONE(name, ...) CC_INTERCEPT(name, CC_ANYONE_TRACK, watch_##name, &next_##name);
    OF_THE_SUBJECT(FOR_THE_SUBJECT)
    OF_ANYONE(FOR_ANYONE)
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
