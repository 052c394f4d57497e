/* Stands in front of the subject's calls on its locks.
 *
 * A lock that is free costs one try. For one that is not, the thread waits in slices, and looks
 * between them whether it is in a deadlock. */
#include <errno.h>
#include <sched.h>

#include "base/hash.h"
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/deadlock.h"
#include "layer/watch/lock/graph.h"
#include "layer/watch/lock/identity.h"
#include "layer/watch/lock/overlap.h"
#include "layer/watch/lock/releases.h"
#include "layer/watch/lock/runtime.h"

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

void (*_Atomic cc_after_release)(const cc_release *release);

/* One call that takes a lock. */
typedef struct attempt {
    void *lock;
    cc_holder *own; /* null if the call goes unwatched */
    cc_setting setting;
    cc_claim claim;
} attempt;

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

static inline cc_stack stack_of(cc_holder *own, cc_caller caller, cc_lock_id id)
{
    uint64_t key = cc_mix(caller.return_address + id, caller.stack_pointer);
    cc_recent_stack *recent = &own->recent[(key >> 32) % CC_RECENT_STACKS];
    if (!cc_is_on_trail(&recent->trail, caller))
        recent->stack = cc_stack_with_trail(caller, CC_FRAMES_OF_A_HOLD, &recent->trail);
    return recent->stack;
}

/* Leaves the holder busy. Inlined, so that its caller is the wrapper's. */
__attribute__((always_inline)) static inline bool begin(attempt *made, void *lock,
                                                        cc_lock_kind kind)
{
    made->lock = lock;
    if (!(made->own = cc_holder_begin()))
        return false;
    cc_find_setting(made->own, &made->setting);
    cc_lock_id id = id_of(lock, kind);
    cc_lock_mode mode = kind == CC_READ_LOCK ? cc_reading_mode(lock) : CC_EXCLUSIVE;
    made->claim = (cc_claim){
        id, (uintptr_t)lock, stack_of(made->own, CC_CALLER, id), made->setting.place, kind, mode};
    if (cc_current_thread)
        cc_checked(CC_RULE_lock_order);
    if (made->setting.count > 0)
        cc_checked(CC_RULE_lock_runtime_wait);
    return true;
}

static inline void finish(const attempt *made, int result)
{
    if (is_taken(result)) {
        bool is_robust = made->claim.kind == CC_MUTEX && cc_is_robust(made->lock);
        cc_add_hold(made->own, &made->claim, &made->setting, is_robust);
    }
    cc_holder_end(made->own);
}

static inline void note_order(const attempt *made)
{
    if (made->claim.kind == CC_WRITE_LOCK &&
        cc_occasion_now(made->own, &made->setting).actor != CC_BY_START)
        cc_note_writer(made->lock);
    const cc_hold *again = cc_hold_at(made->own, made->claim.address);
    if (!again || again->claim.id != made->claim.id)
        cc_note_order(made->own, &made->setting, &made->claim);
    else if (made->claim.mode == CC_QUEUED && again->claim.kind == CC_READ_LOCK)
        cc_note_edge(made->own, &made->setting, &again->claim, &made->claim);
}

/* A signal handler may take locks during the wait, and may itself have interrupted one. */
static cc_wait begin_wait(const attempt *made, bool is_timed, bool is_for_condition)
{
    cc_holder *own = made->own;
    cc_wait outer = own->wait;
    own->wait = (cc_wait){made->claim, ++own->waits, is_timed, is_for_condition, made->setting};
    cc_holder_end(own);
    return outer;
}

static int end_wait(const attempt *made, const cc_wait *outer, int result)
{
    cc_holder_begin();
    made->own->wait = *outer;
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

__attribute__((noinline)) static int wait_watchfully(const attempt *made)
{
    cc_holder *own = made->own;
    cc_wait outer = begin_wait(made, false, false);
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
    attempt made;
    if (!begin(&made, lock, kind))
        return result;
    note_order(&made);
    if (result == EBUSY)
        return wait_watchfully(&made);
    finish(&made, result);
    return result;
}

__attribute__((noinline)) static void note_return_with_lock(cc_holder *own, cc_setting *setting,
                                                            const cc_hold *hold)
{
    bool is_cooperative = setting->count > 0 && setting->held[0].mode == CC_SHARED;
    /* Between two preemptive callbacks, such as those of a compilation, nothing stops a thread. */
    if (own->life || setting->is_once ||
        !(is_cooperative || hold->is_cooperative || !setting->visit || !hold->visit))
        return;
    cc_claim running = cc_claim_to_run(hold);
    running.stack = cc_stack_top(CC_FRAMES_OF_A_HOLD);
    setting->count = 0;
    cc_note_edge(own, setting, &hold->claim, &running);
}

static inline bool is_known(void *lock, cc_lock_kind kind)
{
    return lock && (kind == CC_SPIN_LOCK ||
                    (kind == CC_MUTEX ? cc_is_numbered_mutex(lock) : cc_is_numbered_rwlock(lock)));
}

/* Before the real call, after which another thread may free the lock. The result's `lock` is 0
 * unless this thread held it, and now does not. */
static inline cc_release release(void *lock, cc_lock_kind kind)
{
    cc_hold *hold = cc_own_holder ? cc_hold_at(cc_own_holder, (uintptr_t)lock) : NULL;
    if (!hold) {
        /* A cancelled thread never returns from its condition wait, but has the mutex. */
        cc_wait *wait = cc_own_holder ? &cc_own_holder->wait : NULL;
        if (wait && wait->is_for_condition && wait->claim.address == (uintptr_t)lock)
            *wait = (cc_wait){0};
        if (is_known(lock, kind))
            cc_drop_hold_elsewhere((uintptr_t)lock);
        return (cc_release){0};
    }
    cc_holder *own = cc_holder_begin();
    if (!own)
        return (cc_release){0};
    cc_release done = {hold->depth == 1 ? hold->claim.id : 0, hold->claim.stack, own->number,
                       own->life};
    cc_setting setting;
    cc_find_setting(own, &setting);
    if (setting.visit != hold->visit && hold->depth == 1)
        note_return_with_lock(own, &setting, hold);
    cc_drop_hold(own, hold);
    cc_holder_end(own);
    return done;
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
    int saved_errno = errno;
    cc_after_release(done);
    errno = saved_errno;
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
        attempt made;                                                                              \
        if (is_taken(result) && begin(&made, (void *)lock, kind))                                  \
            finish(&made, result);                                                                 \
        return result;                                                                             \
    }
#define WATCH_WITH_LIMIT(name, kind, parameters, arguments)                                        \
    static int watch_##name parameters                                                             \
    {                                                                                              \
        attempt made;                                                                              \
        if (!begin(&made, lock, kind))                                                             \
            return next_##name arguments;                                                          \
        cc_wait outer = begin_wait(&made, true, false);                                            \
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
        attempt made;                                                                              \
        release(mutex, CC_MUTEX);                                                                  \
        if (!begin(&made, mutex, CC_MUTEX))                                                        \
            return next_##name arguments;                                                          \
        note_order(&made);                                                                         \
        cc_wait outer = begin_wait(&made, false, true);                                            \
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
    cc_holders_start(cc_note_thread_end);
    cc_count_step_as_check(CC_METHOD_COUNT + CC_RULE_lock_order, CC_RULE_lock_relock);
    cc_count_step_as_check(CC_METHOD_COUNT + CC_RULE_lock_order, CC_RULE_lock_abandoned);
#define FOR_THE_SUBJECT(name, ...)                                                                 \
    CC_INTERCEPT(name, CC_SUBJECT_PROVIDE, watch_##name, &next_##name);
#define FOR_ANYONE(name, ...) CC_INTERCEPT(name, CC_ANYONE_TRACK, watch_##name, &next_##name);
    OF_THE_SUBJECT(FOR_THE_SUBJECT)
    OF_ANYONE(FOR_ANYONE)
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
