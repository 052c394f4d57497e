/* Lets a scenario have its process linger at the very end of exit(), as any process does that is
 * descheduled there. By then Shutdown and every library's destructors have run, and the app's other
 * threads still cause callbacks. It is here and not in the layer so that a control run does the
 * same.
 *
 * apps/Scenarios/Shutdown/SlowExit.cs is the other side. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/pause.h"
#include "os/thread.h"

static struct {
    pid_t process; /* a forked child has none of the threads */
    const _Atomic int32_t *progress;
    int32_t steps, milliseconds;
} wish;

/* The process ends once `progress` has risen by `steps` more, or the time is up. */
CC_EXPORT void corcheck_exit_slowly(const _Atomic int32_t *progress, int32_t steps,
                                    int32_t milliseconds);

void corcheck_exit_slowly(const _Atomic int32_t *progress, int32_t steps, int32_t milliseconds)
{
    wish.progress = progress;
    wish.steps = steps;
    wish.milliseconds = milliseconds;
    wish.process = getpid();
}

static void linger(int status, void *unused)
{
    (void)status, (void)unused;
    int32_t first = *wish.progress;
    uint64_t end = cc_nanoseconds() + (uint64_t)wish.milliseconds * 1000000;
    while (*wish.progress - first < wish.steps && cc_nanoseconds() < end)
        cc_sleep_microseconds(500);
}

/* A handler that a destructor registers runs when the last destructor has. Unlike atexit, on_exit
 * does not tie it to this library, which would run it at once. */
__attribute__((destructor)) static void queue_last(void)
{
    if (wish.process == getpid())
        (void)on_exit(linger, NULL);
}
