/* Windows does not say whether a thread that was off its core was blocked, or only queued. A
 * callback is slow only in the first case, so its waits are timed here. */
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/watch/intercept.h"

/* Null unless the subject has control in a callback. */
static cc_stopwatch *running_stopwatch(void)
{
    cc_thread *thread = cc_current_thread;
    return thread && thread->stopwatch.running ? &thread->stopwatch : NULL;
}

/* Past its limit a thread is only queued, as it is throughout Sleep(0). A limit that is not
 * positive is so many 100 ns long. */
static uint64_t time_blocked(uint64_t began, const int64_t *limit)
{
    uint64_t taken = cc_nanoseconds() - began;
    return limit && *limit <= 0 && -(uint64_t)*limit < taken / 100 ? -(uint64_t)*limit * 100
                                                                   : taken;
}

/* A lock is taken too often for the exact clock. */
#define TIMED_LOCK(name)                                                                           \
    static cc_libc_##name *next_##name;                                                            \
    static void time_##name(void *lock)                                                            \
    {                                                                                              \
        cc_stopwatch *watch = running_stopwatch();                                                 \
        uint64_t began = watch ? cc_rough_nanoseconds() : 0;                                       \
        next_##name(lock);                                                                         \
        if (watch)                                                                                 \
            watch->waited += cc_rough_nanoseconds() - began;                                       \
    }
#define LOCKS(ROW) ROW(EnterCriticalSection) ROW(AcquireSRWLockExclusive) ROW(AcquireSRWLockShared)
LOCKS(TIMED_LOCK)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TIMED(name, count, limit)                                                                  \
    static cc_libc_##name *next_##name;                                                            \
    static int32_t time_##name CC_WORDS_##count                                                    \
    {                                                                                              \
        cc_stopwatch *watch = running_stopwatch();                                                 \
        if (!watch)                                                                                \
            return next_##name CC_PASS_##count;                                                    \
        uint64_t began = cc_nanoseconds();                                                         \
        int32_t status = next_##name CC_PASS_##count;                                              \
        watch->waited += time_blocked(began, limit);                                               \
        return status;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
CC_NATIVE_WAITS(TIMED)

static void start(void)
{
#define INTERCEPT(name, count, limit)                                                              \
    CC_INTERCEPT_EVERYWHERE(name, CC_ANYONE_TRACK, time_##name, &next_##name);
    CC_NATIVE_WAITS(INTERCEPT)
#define INTERCEPT_LOCK(name) CC_INTERCEPT(name, CC_SUBJECT_PROVIDE, time_##name, &next_##name);
    LOCKS(INTERCEPT_LOCK)
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
