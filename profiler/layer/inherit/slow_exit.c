/* Lets a scenario have its process linger at the very end of exit(), as any process does that is
 * descheduled there. By then Shutdown and every library's destructors have run, and the app's other
 * threads still cause callbacks. It is here and not in the layer so that a control run does the
 * same. Windows kills the other threads before any destructor runs, so there it lingers before.
 *
 * apps/Scenarios/Shutdown/SlowExit.cs is the other side. */
#include <stdatomic.h>
#include <stdlib.h>

#include "layer/inherit/slow_exit.h"
#include "os/environment.h"
#include "os/thread.h"

typedef struct exit_state {
    _Atomic int32_t steps_taken;
    _Atomic int32_t is_lingering;
} exit_state;

static struct {
    uint32_t process; /* a forked child has none of the threads */
    exit_state *state;
    int32_t steps;
    int64_t patience;
} wish;

static int64_t slowdown(void)
{
    const char *value = cc_variable("CORCHECK_SLOWDOWN");
    long factor = value ? strtol(value, NULL, 10) : 0;
    return factor >= 1 && factor <= 1000 ? factor : 1;
}

/* The process ends once the app has taken `steps` more, or none for `milliseconds`. */
CC_EXPORT void corcheck_exit_slowly(exit_state *state, int32_t steps, int32_t milliseconds);

void corcheck_exit_slowly(exit_state *state, int32_t steps, int32_t milliseconds)
{
    wish.state = state;
    wish.steps = steps;
    wish.patience = milliseconds * slowdown();
    wish.process = cc_process_id();
}

/* It counts its pauses and reads no clock, so that a busy machine makes it more patient. */
void cc_linger_if_wished(void)
{
    if (wish.process != cc_process_id())
        return;
    int32_t first = wish.state->steps_taken, last = first;
    wish.state->is_lingering = 1;
    for (int64_t idle = 0; last - first < wish.steps && idle < wish.patience;) {
        cc_sleep_milliseconds(1);
        int32_t now = wish.state->steps_taken;
        idle = now == last ? idle + 1 : 0;
        last = now;
    }
}
