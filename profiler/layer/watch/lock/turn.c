#include "layer/watch/lock/turn.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "os/thread.h"

enum {
    PAUSE_NANOSECONDS = 20000,
    PATIENCE_NANOSECONDS = 200000000
};

static atomic_bool is_entered;

bool cc_graph_enter(void)
{
    if (!atomic_exchange(&is_entered, true))
        return true;
    int saved_errno = errno;
    uint64_t end = cc_nanoseconds() + PATIENCE_NANOSECONDS;
    bool entered = false;
    while (!entered && cc_nanoseconds() < end) {
        /* Not nanosleep(), at which a thread can be cancelled: taking a lock is no such point. */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
        entered = !atomic_exchange(&is_entered, true);
    }
    errno = saved_errno;
    return entered;
}

void cc_graph_leave(void)
{
    is_entered = false;
}
