#include "layer/inject/shutdown.h"
#include "layer/watch/intercept.h"

/* ExitProcess ends the other threads first, and only then runs the DLLs' destructors. */
void cc_at_last_moment_of_threads(void (*work)(void))
{
    work();
}

#define TAKES(name)                                                                                \
    static cc_libc_##name *next_##name;                                                            \
    static void before_##name(void *lock)                                                          \
    {                                                                                              \
        cc_shutdown_sees_lock();                                                                   \
        next_##name(lock);                                                                         \
    }
#define RELEASES(name)                                                                             \
    static cc_libc_##name *next_##name;                                                            \
    static void before_##name(void *lock)                                                          \
    {                                                                                              \
        next_##name(lock);                                                                         \
        cc_shutdown_sees_unlock();                                                                 \
    }
#define LOCK_FUNCTIONS(TAKE, RELEASE)                                                              \
    TAKE(EnterCriticalSection)                                                                     \
    RELEASE(LeaveCriticalSection)                                                                  \
    TAKE(AcquireSRWLockExclusive)                                                                  \
    RELEASE(ReleaseSRWLockExclusive)                                                               \
    TAKE(AcquireSRWLockShared)                                                                     \
    RELEASE(ReleaseSRWLockShared)
LOCK_FUNCTIONS(TAKES, RELEASES)

void cc_watch_locks_for_shutdown(void)
{
#define INTERCEPT(name) CC_INTERCEPT(name, CC_SUBJECT_INJECT, before_##name, &next_##name);
    LOCK_FUNCTIONS(INTERCEPT, INTERCEPT)
}
