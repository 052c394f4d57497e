#include "layer/core/stopwatch.h"

#include "os/thread.h"

enum {
    SETTLING_NANOSECONDS = 20 * 1000 * 1000
};

/* Of the `elapsed` time between two readings, what the thread spent running or blocked. */
static double busy_share(cc_schedule before, cc_schedule after, uint64_t waited, uint64_t elapsed)
{
    /* Processor time also leaves out what a hypervisor or a container's quota took away. */
    double busy = (double)after.ran - (double)before.ran + (double)waited;
    if (after.blocks != before.blocks)
        busy = (double)elapsed - ((double)after.queued - (double)before.queued);
    double share = busy / (double)elapsed;
    return share < 0 ? 0 : share > 1 ? 1 : share;
}

static void settle(cc_stopwatch *watch, cc_call *innermost)
{
    cc_schedule schedule = cc_read_schedule();
    uint64_t now = cc_nanoseconds();
    double share = busy_share(watch->schedule, schedule, watch->waited, now - watch->settled_at);
    watch->schedule = schedule;
    watch->waited = 0;
    watch->settled_at = now;
    for (cc_call *each = innermost; each; each = each->outer) {
        each->subjects_time += (uint64_t)(share * (double)each->unsettled_time);
        each->unsettled_time = 0;
    }
}

void cc_stopwatch_ticked(cc_stopwatch *watch, cc_call *callback, uint64_t tick)
{
    /* A signal handler that called the runtime may have seen a later tick already. */
    uint64_t last = watch->tick;
    if (tick < last)
        return;
    watch->tick = tick;
    if (watch->running)
        callback->unsettled_time += tick - last;
    watch->running = false;
    if (tick >= watch->settled_at + SETTLING_NANOSECONDS)
        settle(watch, callback);
}
