/* Stands in front of the subject's starts of threads, and its waits for them and for any other
 * handle. A thread's life goes by the handle that its start gave. */
#include "os/windows/threading/threads.h"
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/findings.h"
#include "layer/watch/lock/windows/loader.h"
#include "layer/watch/lock/windows/watchdog.h"
#include "os/thread_end.h"

enum {
    TIMED_OUT = 0x102,
    MOST_HANDLES = 64,
    /* For a thread that is past the loader already, and has only to go. */
    GRACE_MILLISECONDS = 2000,
};

static const uint32_t no_limit = UINT32_MAX;

static CC_LASTING cc_libc_CloseHandle *next_close;
static CC_LASTING cc_libc_ReleaseMutex *next_release_mutex;

/* It ends in a jump, and so leaves no frame under the subject's. */
static uint32_t live(void *life)
{
    cc_routine entered = cc_enter_life(life, 0);
    return ((uint32_t(*)(void *))entered.run)(entered.argument);
}

/* Puts `live` in the place of the thread's function, unless it is for another process. */
static cc_life_mark begin_life(const void *process, void **run, void **argument)
{
    cc_routine routine = {(cc_function *)(uintptr_t)*run, *argument};
    cc_life_mark made = (intptr_t)process == -1 ? cc_begin_life(routine, false) : (cc_life_mark){0};
    if (made.life) {
        *run = (void *)(uintptr_t)live;
        *argument = made.life;
    }
    return made;
}

/* CreateThread leads to the first on Windows, and to the second under Wine. */
#define STARTS(X) X(NtCreateThreadEx, 11, d, e, f, a) X(RtlCreateUserThread, 10, a, g, h, i)
#define WATCH_START(name, count, process, run, argument, handle)                                   \
    static CC_LASTING cc_libc_##name *next_##name;                                                 \
    static int32_t watch_##name CC_WORDS_##count                                                   \
    {                                                                                              \
        cc_life_mark made = begin_life(process, &(run), &(argument));                              \
        int32_t status = next_##name CC_PASS_##count;                                              \
        if (made.life)                                                                             \
            cc_name_life(made, status == 0 ? (handle) : NULL);                                     \
        return status;                                                                             \
    }
STARTS(WATCH_START)

static int32_t watch_close(void *handle)
{
    cc_note_detach((uintptr_t)handle);
    return next_close(handle);
}

typedef struct handle_wait {
    uint32_t count;
    void *const *handles;
    bool needs_all;
    uint32_t limit;
    cc_attempt made; /* its `own` is null if the wait has nothing to do with the loader lock */
    cc_wait outer;
} handle_wait;

static bool outlasts(void *thread, uint32_t milliseconds)
{
    return CC_REAL(WaitForSingleObject)(thread, milliseconds) == TIMED_OUT;
}

/* Takes the time that it waits off the wait's limit. */
static void check_join_under_loader_lock(handle_wait *wait)
{
    uint32_t grace = wait->limit < GRACE_MILLISECONDS ? wait->limit : GRACE_MILLISECONDS;
    for (uint32_t i = 0; wait->needs_all && i < wait->count; i++) {
        if (!cc_identify_thread(wait->handles[i]).id || !outlasts(wait->handles[i], grace))
            continue;
        bool hangs = wait->limit == no_limit;
        cc_report_under_loader_lock(hangs, "waits for another to end",
                                    hangs ? "no thread can start or end meanwhile"
                                          : "no thread can end meanwhile, so the wait times out");
        if (hangs)
            cc_end_deadlocked_process();
        wait->limit -= grace;
        return;
    }
}

static bool is_join_with_lock(const handle_wait *wait)
{
    if (!wait->needs_all || wait->limit != no_limit || !cc_own_holder || cc_own_holder->count == 0)
        return false;
    for (uint32_t i = 0; i < wait->count; i++) {
        if (cc_find_life((uintptr_t)wait->handles[i]).life && outlasts(wait->handles[i], 0))
            return true;
    }
    return false;
}

static void begin_wait(handle_wait *wait)
{
    if (wait->limit == 0 || !wait->handles || wait->count > MOST_HANDLES ||
        cc_were_threads_killed())
        return;
    bool has_loader_lock = cc_holds_loader_lock();
    if (has_loader_lock)
        check_join_under_loader_lock(wait);
    if (!(has_loader_lock || is_join_with_lock(wait)) || !cc_attempt_begin(&wait->made, NULL))
        return;
    cc_claim_loader_lock(&wait->made);
    if (!has_loader_lock)
        cc_note_order(wait->made.own, &wait->made.setting, &wait->made.claim);
    wait->outer = cc_begin_wait(&wait->made, false, false);
}

static uint32_t end_wait(const handle_wait *wait, uint32_t result)
{
    if (wait->made.own) {
        cc_end_watched_wait(&wait->made, &wait->outer);
        cc_holder_end(wait->made.own);
    }
    for (uint32_t i = 0; result < wait->count && i < wait->count; i++) {
        if (wait->needs_all || i == result)
            cc_note_join(cc_find_life((uintptr_t)wait->handles[i]));
    }
    return result;
}

#define WAITS(X)                                                                                   \
    X(WaitForSingleObject, 1, &handle, true, (void *handle, uint32_t limit), (handle, wait.limit)) \
    X(WaitForSingleObjectEx, 1, &handle, true, (void *handle, uint32_t limit, int is_alertable),   \
      (handle, wait.limit, is_alertable))                                                          \
    X(WaitForMultipleObjects, count, handles, needs_all || count == 1,                             \
      (uint32_t count, void *const *handles, int needs_all, uint32_t limit),                       \
      (count, handles, needs_all, wait.limit))                                                     \
    X(WaitForMultipleObjectsEx, count, handles, needs_all || count == 1,                           \
      (uint32_t count, void *const *handles, int needs_all, uint32_t limit, int is_alertable),     \
      (count, handles, needs_all, wait.limit, is_alertable))
#define WATCH_WAIT(name, how_many, which, all, parameters, arguments)                              \
    static CC_LASTING cc_libc_##name *next_##name;                                                 \
    static uint32_t watch_##name parameters                                                        \
    {                                                                                              \
        handle_wait wait = {how_many, which, all, .limit = limit};                                 \
        begin_wait(&wait);                                                                         \
        return end_wait(&wait, next_##name arguments);                                             \
    }
WAITS(WATCH_WAIT)

static int watch_release_mutex(void *mutex)
{
    static CC_LASTING atomic_bool said;
    cc_say_lock_limit(&said, "kernel mutexes, as from CreateMutex");
    return next_release_mutex(mutex);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LOCK))
        return;
#define INTERCEPT_START(name, ...)                                                                 \
    CC_INTERCEPT_EVERYWHERE(name, CC_SUBJECT_PROVIDE, watch_##name, &next_##name);
    STARTS(INTERCEPT_START)
    CC_INTERCEPT_IN_LANGUAGES(CloseHandle, CC_ANYONE_TRACK, watch_close, &next_close);
    CC_INTERCEPT(ReleaseMutex, CC_ANYONE_TRACK, watch_release_mutex, &next_release_mutex);
#define INTERCEPT(name, ...)                                                                       \
    CC_INTERCEPT_IN_LANGUAGES(name, CC_ANYONE_TRACK, watch_##name, &next_##name);
    WAITS(INTERCEPT)
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
