/* Times what a callback spends in the subject's own code, running or blocked. It leaves out the
 * runtime, the layer, injected delays, and the time that the thread waited for a core.
 *
 * Only the scheduler knows the last of those, and asking it is slow. So time first accrues in the
 * callback's `unsettled_time`, by the coarse clock. At most once in 20 ms the scheduler is asked
 * what share of the time since the last question the thread was running or blocked, and that share
 * moves to `subjects_time`. A callback that lasts longer than that is settled when it returns. */
#pragma once

#include "layer/core/call.h"
#include "os/clock.h"
#include "os/schedule.h"
#include "os/thread.h"

typedef struct cc_stopwatch {
    bool running;
    uint64_t tick; /* the coarse clock, when it was last started or stopped */
    uint64_t settled_at;
    cc_schedule schedule; /* as it was then */
    uint64_t waited;      /* since then, where watch/waits_windows.c stands in for the scheduler */
} cc_stopwatch;

void cc_stopwatch_ticked(cc_stopwatch *watch, cc_call *callback, uint64_t tick);

static inline void cc_stopwatch_set(cc_stopwatch *watch, cc_call *callback, bool running)
{
    uint64_t tick = cc_rough_nanoseconds();
    if (tick != watch->tick)
        cc_stopwatch_ticked(watch, callback, tick);
    watch->running = running;
}

/* `callback` is the innermost call on the watch's thread. Control is passing to the subject. */
static inline void cc_stopwatch_start(cc_stopwatch *watch, cc_call *callback)
{
    watch->running = false; /* an exception may have left it running */
    cc_stopwatch_set(watch, callback, true);
}

/* Control has come back from the subject. `callback` is null outside any. */
static inline void cc_stopwatch_stop(cc_stopwatch *watch, cc_call *callback)
{
    if (watch->running && callback)
        cc_stopwatch_set(watch, callback, false);
}
