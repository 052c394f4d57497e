/* One thread is about to call the runtime, and is held until another has requested the subject's
 * detach. From then on the runtime itself answers with CORPROF_E_PROFILER_DETACHING.
 *
 * A subject that never detaches gets no such plan. One that waits for its threads and callbacks
 * before the request is never struck, and the hold times out. */
#include "layer/core/thread.h"
#include "layer/inject/injector.h"
#include "layer/state/hold.h"
#include "os/tasks.h"

enum {
    EARLY_MILLISECONDS = 2300,
    CATCH_MILLISECONDS = 300,
};

/* Holding the thread that is to request the detach would gain nothing, so a plan names another. */
typedef enum role {
    OWN,
    MAIN,
    OTHER,
    ROLE_COUNT
} role;

static const char *const role_names[] = {"own", "main", "other"};

/* The first call is held in the hope that the request comes soon. If that was too early, the
 * request waits for a later call. */
enum stage {
    EARLY,
    HOLDING,
    WAITING,
    CATCHING,
    OVER,
};

static cc_activity chosen;
static role chosen_role;
static atomic_uintptr_t now = EARLY;
static _Atomic uint32_t latest_callers[ROLE_COUNT][CC_METHOD_COUNT];

static role role_of_this_thread(void)
{
    if (cc_this_thread()->os_thread == cc_main_thread_id())
        return MAIN;
    return cc_this_thread()->is_runtimes ? OTHER : OWN;
}

/* No detach can be requested during Initialize, nor is one while the subject catches up. */
static bool may_race(const cc_call *request)
{
    const cc_call *callback = cc_current_callback();
    if (callback && (callback->activity == CC_ON_Initialize ||
                     callback->activity == CC_ON_InitializeForAttach ||
                     callback->activity == CC_ON_ProfilerAttachComplete))
        return false;
    return cc_is_info_call(request) && request->activity != CC_API_Info_RequestProfilerDetach;
}

static void count_calls_of(uint32_t thread)
{
    static cc_openings openings[] = {{.kind = "detach", .detail = "own"},
                                     {.kind = "detach", .detail = "main"},
                                     {.kind = "detach", .detail = "other"}};
    for (role each = 0; each < ROLE_COUNT; each++) {
        for (cc_activity method = 0; method < CC_METHOD_COUNT; method++) {
            if (latest_callers[each][method] == thread)
                cc_count_opening(&openings[each], method);
        }
    }
}

/* The openings are the calls of the other threads that are alive at the request. */
static void note_opening(cc_point point, const cc_call *call)
{
    if (point != CC_REQUEST_ARRIVES)
        return;
    uint32_t self = cc_this_thread()->os_thread;
    if (may_race(call))
        latest_callers[role_of_this_thread()][call->activity] = self;
    if (call->activity != CC_API_Info_RequestProfilerDetach)
        return;
    cc_buffer threads = cc_list_threads();
    for (size_t i = 0; i < CC_COUNT(&threads, uint32_t); i++) {
        if (CC_ITEMS(&threads, uint32_t)[i] != self)
            count_calls_of(CC_ITEMS(&threads, uint32_t)[i]);
    }
    cc_buffer_free(&threads);
}

static void hold_call(void)
{
    if (!cc_advance(&now, EARLY, HOLDING) && !cc_advance(&now, CATCHING, HOLDING))
        return;
    cc_hold_while(&now, HOLDING, EARLY_MILLISECONDS);
    cc_advance(&now, HOLDING, WAITING);
}

static void catch_a_call(void)
{
    if (cc_advance(&now, EARLY, CATCHING) || cc_advance(&now, WAITING, CATCHING))
        cc_hold_while(&now, CATCHING, CATCH_MILLISECONDS);
}

static void at(cc_point point, cc_call *call)
{
    if (call->activity == CC_API_Info_RequestProfilerDetach) {
        if (point == CC_REQUEST_ARRIVES)
            catch_a_call();
        else if (point == CC_REQUEST_RETURNED)
            now = SUCCEEDED(cc_result_of(call)) ? OVER : WAITING;
    } else if (call->activity == chosen) {
        if (point == CC_REQUEST_ARRIVES && role_of_this_thread() == chosen_role && may_race(call))
            hold_call();
        else if (point == CC_REQUEST_RETURNED && cc_result_of(call) == CORPROF_E_PROFILER_DETACHING)
            cc_inject_fired("%s gave CORPROF_E_PROFILER_DETACHING", cc_call_name(call));
    }
}

static bool start(void)
{
    while (chosen_role < ROLE_COUNT && strcmp(role_names[chosen_role], cc_plan_text("thread")) != 0)
        chosen_role++;
    return chosen_role < ROLE_COUNT && cc_plan_activity("method", true, &chosen);
}

CC_REGISTER_INJECTOR("detach", start, .at = at, .note_opening = note_opening)
