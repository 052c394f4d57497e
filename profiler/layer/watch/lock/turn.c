#include "layer/watch/lock/turn.h"

#include <errno.h>
#include <stdatomic.h>

#include "os/pause.h"
#include "os/thread.h"
#include "os/thread_end.h"

enum {
    PAUSE_MICROSECONDS = 20,
    PATIENCE_NANOSECONDS = 200000000
};

static atomic_bool is_entered;

bool cc_graph_enter(void)
{
    if (!atomic_exchange(&is_entered, true))
        return true;
    if (cc_were_threads_killed())
        return false;
    int saved_errno = errno;
    uint64_t end = cc_nanoseconds() + PATIENCE_NANOSECONDS;
    bool entered = false;
    while (!entered && cc_nanoseconds() < end) {
        cc_sleep_microseconds(PAUSE_MICROSECONDS);
        entered = !atomic_exchange(&is_entered, true);
    }
    errno = saved_errno;
    return entered;
}

void cc_graph_leave(void)
{
    is_entered = false;
}
