/* A callback is held open while Shutdown comes and goes, and the subject's static destructors run.
 *
 * The runtime waits for no callback at exit. Here Shutdown waits for another thread to enter the
 * chosen one, and that thread stops at the entry, or at its first API call: by then it has passed
 * any test of whether the profiler is still alive. */
#include <stdlib.h>

#include "layer/core/thread.h"
#include "layer/inject/injector.h"
#include "layer/state/hold.h"
#include "os/tasks.h"

enum {
    CATCH_MILLISECONDS = 500,
    HOLD_MILLISECONDS = 700,
    FINISH_MILLISECONDS = 500,
    RECENT_NANOSECONDS = 20000000,
};

enum stage {
    RUNNING,
    CATCHING,
    HOLDING,
    RELEASED,
    OVER,
};

static cc_activity chosen;
static cc_point stopping_point;
static atomic_uintptr_t now = RUNNING;
static CC_THREAD_LOCAL const cc_call *held;

/* The latest of each callback, on a thread other than the one that started the runtime. */
static struct {
    _Atomic uint32_t thread;
    _Atomic uint64_t nanoseconds;
    atomic_uint calls;
    atomic_bool makes_requests;
} latest[CC_METHOD_COUNT];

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
    static cc_openings at_entry = {.kind = "shutdown", .detail = "entry"};
    static cc_openings at_call = {.kind = "shutdown", .detail = "call"};
    cc_buffer threads = cc_list_threads();
    for (cc_activity each = 0; each < CC_METHOD_COUNT; each++) {
        bool is_recent = cc_nanoseconds() - latest[each].nanoseconds < RECENT_NANOSECONDS;
        if (latest[each].calls < 2 || !(is_recent || is_among(latest[each].thread, &threads)))
            continue;
        /* The harness prefers the scenario that counts most. */
        for (int times = is_recent ? 2 : 1; times > 0; times--)
            cc_count_opening(latest[each].makes_requests ? &at_call : &at_entry, each);
    }
    cc_buffer_free(&threads);
}

static void note_opening(cc_point point, const cc_call *call)
{
    static _Atomic uint32_t first_thread;
    uint32_t thread = cc_this_thread()->os_thread;
    if (first_thread == 0)
        first_thread = thread;
    const cc_call *callback = point == CC_REQUEST_ARRIVES ? cc_current_callback() : NULL;
    if (point == CC_CALLBACK_ARRIVES && call->activity == CC_ON_Shutdown) {
        count_those_still_coming();
    } else if (callback && thread != first_thread) {
        latest[callback->activity].makes_requests = true;
    } else if (point == CC_CALLBACK_ENTERS && thread != first_thread) {
        latest[call->activity].thread = thread;
        latest[call->activity].nanoseconds = cc_nanoseconds();
        latest[call->activity].calls++;
    }
}

static void catch_a_callback(void)
{
    if (cc_advance(&now, RUNNING, CATCHING) && !cc_hold_while(&now, CATCHING, CATCH_MILLISECONDS))
        cc_advance(&now, CATCHING, OVER);
    /* The count must be in the trace before the process can end. */
    if (now == HOLDING)
        cc_inject_fired("%s was held open across Shutdown, %s", cc_activity_name(chosen),
                        stopping_point == CC_CALLBACK_ENTERS ? "at its entry" : "in an API call");
}

static void hold_if_wanted(const cc_call *callback)
{
    if (!callback || callback->activity != chosen || !cc_advance(&now, CATCHING, HOLDING))
        return;
    held = callback;
    cc_hold_while(&now, HOLDING, HOLD_MILLISECONDS);
}

static void at(cc_point point, cc_call *call)
{
    if (point == CC_CALLBACK_ARRIVES && call->activity == CC_ON_Shutdown) {
        catch_a_callback();
    } else if (point == stopping_point && now == CATCHING) {
        hold_if_wanted(cc_current_callback());
    } else if (point == CC_CALLBACK_LEAVES && call == held) {
        held = NULL;
        now = OVER;
    }
}

/* The process lingers, so that the callback has the time to do its harm. */
static void release(void)
{
    cc_advance(&now, HOLDING, RELEASED);
    cc_hold_while(&now, RELEASED, FINISH_MILLISECONDS);
}

/* An exit handler that is registered before the subject is loaded runs after the subject's. */
static bool start(void)
{
    const char *where = cc_plan_text("at");
    stopping_point = strcmp(where, "entry") == 0 ? CC_CALLBACK_ENTERS : CC_REQUEST_ARRIVES;
    return cc_plan_activity("callback", false, &chosen) && atexit(release) == 0;
}

CC_REGISTER_INJECTOR("shutdown", start, .at = at, .note_opening = note_opening)
