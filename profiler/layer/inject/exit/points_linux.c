#include "layer/inject/exit/points.h"
#include "layer/watch/intercept.h"
#include "os/linux/libc.h"

static void (*last_work)(void), (*before_lock)(void), (*after_unlock)(void);

void cc_at_last_moment_of_threads(void (*work)(void))
{
    last_work = work;
}

/* The last of the layer's destructors. */
__attribute__((destructor(101))) static void queue_last_work(void)
{
    if (last_work)
        cc_after_destructors(last_work);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TAKES(name, type)                                                                          \
    static cc_libc_##name *next_##name;                                                            \
    static int before_##name(type *lock)                                                           \
    {                                                                                              \
        before_lock();                                                                             \
        return next_##name(lock);                                                                  \
    }
#define RELEASES(name, type)                                                                       \
    static cc_libc_##name *next_##name;                                                            \
    static int before_##name(type *lock)                                                           \
    {                                                                                              \
        int result = next_##name(lock);                                                            \
        after_unlock();                                                                            \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define LOCK_FUNCTIONS(TAKE, RELEASE)                                                              \
    TAKE(pthread_mutex_lock, pthread_mutex_t)                                                      \
    RELEASE(pthread_mutex_unlock, pthread_mutex_t)                                                 \
    TAKE(pthread_rwlock_rdlock, pthread_rwlock_t)                                                  \
    TAKE(pthread_rwlock_wrlock, pthread_rwlock_t)                                                  \
    RELEASE(pthread_rwlock_unlock, pthread_rwlock_t)                                               \
    TAKE(mtx_lock, mtx_t)                                                                          \
    RELEASE(mtx_unlock, mtx_t)
LOCK_FUNCTIONS(TAKES, RELEASES)

void cc_call_around_locks(void (*before_each_lock)(void), void (*after_each_unlock)(void))
{
    before_lock = before_each_lock;
    after_unlock = after_each_unlock;
#define INTERCEPT(name, type) CC_INTERCEPT(name, CC_SUBJECT_INJECT, before_##name, &next_##name);
    LOCK_FUNCTIONS(INTERCEPT, INTERCEPT)
}
