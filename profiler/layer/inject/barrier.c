/* A thread that is about to enter one callback waits for a second, and they go in together.
 *
 * They then keep step at their API calls. So both are past a look-up before either makes its
 * update, even on a single processor. */
#include "layer/core/thread.h"
#include "layer/inject/injector.h"
#include "layer/state/hold.h"

enum {
    FIRST_WAIT_MILLISECONDS = 300,
    LATER_WAIT_MILLISECONDS = 20,
    STEP_WAIT_MILLISECONDS = 200,
    SPIN_NANOSECONDS = 1000000,
    MOST_STEPS = 16,
    MOST_MISSED_STEPS = 3, /* a subject with a lock misses them all */
    MOST_MISSES = 24,
};

typedef struct meeting {
    atomic_uintptr_t arrivals; /* odd while a thread waits */
    atomic_uintptr_t awake;    /* the number of arrivals when a waiter last woke */
} meeting;

static cc_activity chosen;
static meeting at_entry, at_request;
static atomic_uint missed_steps;

static CC_THREAD_LOCAL struct {
    const cc_call *accompanied; /* the callback that it entered with another thread */
    unsigned steps;
    unsigned misses;
    unsigned to_skip; /* doubles with each miss, so that a thread that is alone loses little */
} own;

/* Callbacks of one collection come from one thread, unless they are seen not to. */
static void note_opening(cc_point point, const cc_call *call)
{
    static cc_openings openings = {.kind = "barrier"};
    static _Atomic uint32_t last_thread[CC_METHOD_COUNT];
    static atomic_uint inside[CC_METHOD_COUNT];
    static atomic_bool collecting;
    if (point == CC_CALLBACK_ARRIVES && call->activity == CC_ON_GarbageCollectionStarted)
        collecting = true;
    else if (point == CC_CALLBACK_LEAVES && call->activity == CC_ON_GarbageCollectionFinished)
        collecting = false;
    else if (point == CC_CALLBACK_RETURNED)
        inside[call->activity]--;
    if (point != CC_CALLBACK_ENTERS)
        return;
    uint32_t thread = cc_this_thread()->os_thread;
    uint32_t last = atomic_exchange(&last_thread[call->activity], thread);
    bool overlaps = inside[call->activity]++ > 0;
    if (last != 0 && last != thread && (overlaps || !collecting))
        cc_count_opening(&openings, call->activity);
}

/* The second to come spins until the first is awake, so that they leave at the same instant. */
static bool meet(meeting *place, unsigned milliseconds)
{
    uintptr_t arrivals = ++place->arrivals;
    if (arrivals % 2 == 0) {
        uint64_t start = cc_nanoseconds();
        while (place->awake != arrivals && cc_nanoseconds() < start + SPIN_NANOSECONDS) {
        }
        cc_charge_hold(start);
        return true;
    }
    uintptr_t alone = arrivals;
    if (!cc_hold_while(&place->arrivals, arrivals, milliseconds) &&
        atomic_compare_exchange_strong(&place->arrivals, &alone, arrivals + 1))
        return false;
    place->awake = arrivals + 1;
    return true;
}

/* After the first time, without the lock that would part the two threads again. */
static void fire(void)
{
    static atomic_bool fired;
    if (fired)
        return;
    cc_inject_fired("two threads entered %s together", cc_activity_name(chosen));
    fired = true;
}

static void enter(const cc_call *callback)
{
    /* To join a thread that waits costs nothing. */
    if (own.to_skip > 0 && at_entry.arrivals % 2 == 0) {
        own.to_skip--;
        return;
    }
    if (meet(&at_entry, own.misses ? LATER_WAIT_MILLISECONDS : FIRST_WAIT_MILLISECONDS)) {
        fire();
        own.accompanied = callback;
        own.steps = own.to_skip = 0;
    } else {
        own.to_skip = (1U << own.misses) - 1;
        own.misses += own.misses < MOST_MISSES;
    }
}

static void keep_step(void)
{
    if (own.steps++ >= MOST_STEPS || missed_steps >= MOST_MISSED_STEPS)
        return;
    if (!meet(&at_request, STEP_WAIT_MILLISECONDS)) {
        missed_steps++;
        own.accompanied = NULL;
    }
}

static void at(cc_point point, cc_call *call)
{
    if (point == CC_CALLBACK_RETURNED && call == own.accompanied)
        own.accompanied = NULL;
    else if (point == CC_CALLBACK_ENTERS && call->activity == chosen && cc_may_hold())
        enter(call);
    else if (point == CC_REQUEST_ARRIVES && own.accompanied && cc_may_hold())
        keep_step();
}

static bool start(void)
{
    return cc_plan_activity("callback", false, &chosen);
}

CC_REGISTER_INJECTOR("barrier", start, .at = at, .note_opening = note_opening)
