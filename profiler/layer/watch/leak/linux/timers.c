/* Follows POSIX timers. */
#include <errno.h>
#include <sys/syscall.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/watch/fd/table.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/timers.h"

static cc_libc_syscall *after_subjects_syscall, *after_anyones_syscall;

/* QEMU has 32 timers. A leak that stops there looks like a pool. */
static void note_refused(void)
{
    static atomic_flag is_said = ATOMIC_FLAG_INIT;
    if (errno == EAGAIN && cc_is_watched_process() && !atomic_flag_test_and_set(&is_said)) {
        cc_say_unwatched("leak", "timers, once the system had no more to give", 0);
        errno = EAGAIN;
    }
}

/* A sampler makes this call itself to get a timer for another thread's processor time. */
static long subjects_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    long result = after_subjects_syscall(number, a, b, c, d, e, f);
    if (number == SYS_timer_create && result == 0)
        cc_timer_created(*(const uint32_t *)c);
    else if (number == SYS_timer_create)
        note_refused();
    return result;
}

static long anyones_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_timer_delete)
        cc_timer_deleting((uint32_t)a);
    return after_anyones_syscall(number, a, b, c, d, e, f);
}

#if !CC_GLIBC_BEFORE(36)
static cc_libc_timer_create *next_create;
static cc_libc_timer_delete *next_delete;

static int watch_create(int clock, void *event, void **timer)
{
    int result = next_create(clock, event, timer);
    if (result == 0)
        cc_timer_created((uintptr_t)*timer);
    else
        note_refused();
    return result;
}

static int watch_delete(void *timer)
{
    cc_timer_deleting((uintptr_t)timer);
    return next_delete(timer);
}
#endif

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LEAK))
        return;
    CC_INTERCEPT(syscall, CC_SUBJECT_TRACK, subjects_syscall, &after_subjects_syscall);
    CC_INTERCEPT(syscall, CC_ANYONE_TRACK, anyones_syscall, &after_anyones_syscall);
#if !CC_GLIBC_BEFORE(36)
    CC_INTERCEPT(timer_create, CC_SUBJECT_TRACK, watch_create, &next_create);
    CC_INTERCEPT(timer_delete, CC_ANYONE_TRACK, watch_delete, &next_delete);
#endif
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
