/* A callback is held open while Shutdown comes and goes, and on Linux the subject's destructors
 * run.
 *
 * The runtime waits for no callback at exit. Here Shutdown waits for another thread to enter the
 * chosen one, and that thread stops at one of four places. At all but the entry it has passed any
 * test of whether the profiler is still alive. An API call may be inside a lock that Shutdown takes
 * too, so the thread also stops just before the callback's first lock, and just after it. */
#include <errno.h>

#include "layer/core/thread.h"
#include "layer/inject/exit/points.h"
#include "layer/inject/injector.h"
#include "layer/state/hold.h"
#include "os/tasks.h"

enum {
    CATCH_MILLISECONDS = 500,
    SHUTDOWN_MILLISECONDS = 700, /* a correct Shutdown waits for the held thread */
    EXIT_MILLISECONDS = 1300,
    FINISH_MILLISECONDS = 500,
    RECENT_NANOSECONDS = 20000000,
};

enum stage {
    RUNNING,
    CATCHING,
    HOLDING,
    HOLDING_AFTER_SHUTDOWN,
    RELEASED,
    OVER,
};

typedef enum place {
    AT_ENTRY,
    AT_CALL,
    AT_LOCK,
    AT_UNLOCK,
    PLACE_COUNT
} place;

static const struct {
    const char *name, *words;
} places[PLACE_COUNT] = {
    {"entry", "at its entry"},
    {"call", "in an API call"},
    {"lock", "before it took a lock"},
    {"unlock", "after it released a lock"},
};

static cc_activity chosen;
static place stopping_place;
static void (*reach)(place reached); /* what a survey or the plan does there */
static atomic_uintptr_t now = RUNNING;
static CC_THREAD_LOCAL const cc_call *held;
/* In the current callback. Only the outermost lock counts, since Shutdown may wait for any. */
static CC_THREAD_LOCAL unsigned locks_held;
/* Whether the chosen callback has passed its stopping place. A later lock or call is another. */
static CC_THREAD_LOCAL bool is_past;

/* The latest of each callback, on a thread other than the one that started the runtime. */
static struct {
    _Atomic uint32_t thread;
    _Atomic uint64_t nanoseconds;
    atomic_uint calls;
    atomic_bool reaches[PLACE_COUNT];
} latest[CC_METHOD_COUNT];
static _Atomic uint32_t first_thread;

static bool is_among(uint32_t thread, const cc_buffer *threads)
{
    for (size_t i = 0; i < CC_COUNT(threads, uint32_t); i++) {
        if (CC_ITEMS(threads, uint32_t)[i] == thread)
            return true;
    }
    return false;
}

/* A callback may come again if its thread still lives, or if such threads keep coming. */
static void count_those_still_coming(void)
{
    static cc_openings openings[PLACE_COUNT];
    cc_buffer threads = cc_list_threads();
    for (cc_activity each = 0; each < CC_METHOD_COUNT; each++) {
        bool is_recent = cc_nanoseconds() - latest[each].nanoseconds < RECENT_NANOSECONDS;
        if (latest[each].calls < 2 || !(is_recent || is_among(latest[each].thread, &threads)))
            continue;
        /* The harness prefers the scenario that counts most. */
        for (place at = 0; at < PLACE_COUNT; at++) {
            openings[at].kind = "shutdown";
            openings[at].detail = places[at].name;
            for (int times = latest[each].reaches[at] * (is_recent ? 2 : 1); times > 0; times--)
                cc_count_opening(&openings[at], each);
        }
    }
    cc_buffer_free(&threads);
}

/* Most threads that take a lock have never been in the layer, and need not be adopted. */
static const cc_call *callback_here(void)
{
    return cc_current_thread && !cc_current_thread->working ? cc_current_callback() : NULL;
}

static void note_place(place reached)
{
    const cc_call *callback = callback_here();
    if (!callback || cc_this_thread()->os_thread == first_thread)
        return;
    latest[callback->activity].reaches[reached] = true;
    if (reached == AT_ENTRY) {
        latest[callback->activity].thread = cc_this_thread()->os_thread;
        latest[callback->activity].nanoseconds = cc_nanoseconds();
        latest[callback->activity].calls++;
    }
}

static void pass(cc_point point, const cc_call *call)
{
    /* A release that was a callback's last act is not seen. */
    if (point == CC_CALLBACK_ENTERS && !call->outer)
        locks_held = 0;
    if (point == CC_CALLBACK_ENTERS || point == CC_REQUEST_ARRIVES)
        reach(point == CC_CALLBACK_ENTERS ? AT_ENTRY : AT_CALL);
}

static void note_opening(cc_point point, const cc_call *call)
{
    if (first_thread == 0)
        first_thread = cc_this_thread()->os_thread;
    if (point == CC_CALLBACK_ARRIVES && call->activity == CC_ON_Shutdown)
        count_those_still_coming();
    pass(point, call);
}

static void catch_a_callback(void)
{
    if (cc_advance(&now, RUNNING, CATCHING) && !cc_hold_while(&now, CATCHING, CATCH_MILLISECONDS))
        cc_advance(&now, CATCHING, OVER);
    /* The count must be in the trace before the process can end. */
    if (now == HOLDING)
        cc_inject_fired("%s was held open across Shutdown, %s", cc_activity_name(chosen),
                        places[stopping_place].words);
}

static void hold_if_wanted(place reached)
{
    const cc_call *callback = callback_here();
    if (!callback || callback->activity != chosen)
        return;
    if (reached == AT_ENTRY)
        is_past = false;
    if (reached != stopping_place || is_past)
        return;
    is_past = true;
    if (!cc_advance(&now, CATCHING, HOLDING))
        return;
    int saved_errno = errno;
    held = callback;
    cc_hold_while(&now, HOLDING, SHUTDOWN_MILLISECONDS);
    cc_hold_while(&now, HOLDING_AFTER_SHUTDOWN, EXIT_MILLISECONDS);
    errno = saved_errno;
}

/* The process lingers, so that the callback has the time to do its harm. */
static void release(void)
{
    cc_advance(&now, HOLDING_AFTER_SHUTDOWN, RELEASED);
    cc_hold_while(&now, RELEASED, FINISH_MILLISECONDS);
}

static void at(cc_point point, cc_call *call)
{
    if (point == CC_CALLBACK_ARRIVES && call->activity == CC_ON_Shutdown) {
        catch_a_callback();
    } else if (point == CC_CALLBACK_RETURNED && call->activity == CC_ON_Shutdown) {
        cc_advance(&now, HOLDING, HOLDING_AFTER_SHUTDOWN);
    } else if (point == CC_CALLBACK_LEAVES && call->activity == CC_ON_Shutdown) {
        if (now == HOLDING_AFTER_SHUTDOWN)
            cc_at_last_moment_of_threads(release);
    } else if (point == CC_CALLBACK_LEAVES && call == held) {
        held = NULL;
        now = OVER;
    }
    pass(point, call);
}

static void before_lock(void)
{
    if (locks_held++ == 0)
        reach(AT_LOCK);
}

static void after_unlock(void)
{
    if (locks_held > 0 && --locks_held == 0)
        reach(AT_UNLOCK);
}

static void start_survey(void)
{
    reach = note_place;
    cc_call_around_locks(before_lock, after_unlock);
}

static bool start(void)
{
    while (stopping_place < PLACE_COUNT &&
           strcmp(places[stopping_place].name, cc_plan_text("at")) != 0)
        stopping_place++;
    reach = hold_if_wanted;
    if (stopping_place == AT_LOCK || stopping_place == AT_UNLOCK)
        cc_call_around_locks(before_lock, after_unlock);
    return stopping_place < PLACE_COUNT && cc_plan_activity("callback", false, &chosen);
}

CC_REGISTER_INJECTOR("shutdown", start, .at = at, .note_opening = note_opening,
                     .start_survey = start_survey)
