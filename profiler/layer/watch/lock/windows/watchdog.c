#include "layer/watch/lock/windows/watchdog.h"

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/deadlock.h"
#include "os/monitor.h"
#include "os/pause.h"

enum {
    ROUND_MILLISECONDS = 50,
    START_NANOSECONDS = 2000000000,
    PAUSE_MICROSECONDS = 50,
};

/* Of each holder's latest wait. */
typedef struct watch {
    uint64_t wait_number;
    cc_vigil vigil;
    _Atomic cc_finding_number standing; /* whichever thread takes it out withdraws it */
} watch;

static watch watches[CC_MOST_HOLDERS];
static atomic_bool is_running;

static void withdraw(watch *of)
{
    cc_end_vigil(&(cc_vigil){.finding = atomic_exchange(&of->standing, 0)});
}

void cc_end_watched_wait(const cc_attempt *made, const cc_wait *outer)
{
    cc_end_wait(made, outer);
    withdraw(&watches[made->own - cc_holders]);
}

static void look_at(const cc_holder *holder, watch *kept)
{
    const volatile cc_wait *wait = &holder->wait;
    uint64_t number = wait->number;
    if (!wait->claim.id || wait->is_timed || wait->is_for_condition)
        return;
    if (kept->wait_number != number) {
        kept->wait_number = number;
        kept->vigil = (cc_vigil){0};
    }
    bool was_reported = kept->vigil.finding;
    cc_hold_signals();
    cc_look_for_deadlock(holder, &kept->vigil);
    cc_release_signals();
    if (was_reported || !kept->vigil.finding)
        return;
    kept->standing = kept->vigil.finding;
    if (wait->number != number)
        withdraw(kept);
}

static void *keep_watch(void *unused)
{
    for (is_running = true; is_running; cc_sleep_milliseconds(ROUND_MILLISECONDS)) {
        for (size_t i = 0; i < cc_holders_used; i++)
            look_at(&cc_holders[i], &watches[i]);
    }
    return unused;
}

/* A thread needs the loader lock in order to start, and the subject's DllMain may keep that. */
static void start(void)
{
    cc_own_thread thread;
    if (!cc_is_watched(CC_WATCH_LOCK))
        return;
    if (!cc_own_thread_start(&thread, "corcheck locks", keep_watch)) {
        cc_say_unwatched("lock", "deadlocks that really happen, as no thread could be started", 0);
        return;
    }
    for (uint64_t end = cc_nanoseconds() + START_NANOSECONDS;
         !is_running && cc_nanoseconds() < end;)
        cc_sleep_microseconds(PAUSE_MICROSECONDS);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
