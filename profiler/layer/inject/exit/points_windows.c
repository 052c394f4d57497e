#include "layer/inject/exit/points.h"
#include "layer/watch/intercept.h"

static void (*before_lock)(void), (*after_unlock)(void);

/* ExitProcess ends the other threads first, and only then runs the DLLs' destructors. */
void cc_at_last_moment_of_threads(void (*work)(void))
{
    work();
}

#define TAKES(name)                                                                                \
    static cc_libc_##name *next_##name;                                                            \
    static void before_##name(void *lock)                                                          \
    {                                                                                              \
        before_lock();                                                                             \
        next_##name(lock);                                                                         \
    }
#define RELEASES(name)                                                                             \
    static cc_libc_##name *next_##name;                                                            \
    static void before_##name(void *lock)                                                          \
    {                                                                                              \
        next_##name(lock);                                                                         \
        after_unlock();                                                                            \
    }
#define LOCK_FUNCTIONS(TAKE, RELEASE)                                                              \
    TAKE(EnterCriticalSection)                                                                     \
    RELEASE(LeaveCriticalSection)                                                                  \
    TAKE(AcquireSRWLockExclusive)                                                                  \
    RELEASE(ReleaseSRWLockExclusive)                                                               \
    TAKE(AcquireSRWLockShared)                                                                     \
    RELEASE(ReleaseSRWLockShared)
LOCK_FUNCTIONS(TAKES, RELEASES)

void cc_call_around_locks(void (*before_each_lock)(void), void (*after_each_unlock)(void))
{
    before_lock = before_each_lock;
    after_unlock = after_each_unlock;
#define INTERCEPT(name)                                                                            \
    CC_INTERCEPT_IN_LANGUAGES(name, CC_SUBJECT_INJECT, before_##name, &next_##name);
    LOCK_FUNCTIONS(INTERCEPT, INTERCEPT)
}
