/* Stands in front of SuspendThread, whoever calls it, and whatever is watched: the runtime makes
 * callbacks too while it keeps a thread stopped. A thread that is caught with one of the layer's
 * locks is let go and stopped again, so the layer adds no deadlock of its own. */
#include "layer/watch/lock/windows/stops.h"

#include <errno.h>
#include <stdio.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/findings.h"
#include "os/pause.h"
#include "os/stacks/libraries.h"
#include "os/suspension.h"
#include "os/windows/threading/locks.h"
#include "os/windows/threading/threads.h"

enum {
    /* How long a thread may take to leave the layer; and to release a lock of the subject's, which
     * it may keep for as long as it likes. */
    LAYERS_MILLISECONDS = 5000,
    SUBJECTS_MILLISECONDS = 2000,
    FIRST_PAUSE_MICROSECONDS = 20,
    LONGEST_PAUSE_MICROSECONDS = 1000,
    MOST_NEEDED = 256,
};

static const uint32_t failure = UINT32_MAX;

static CC_LASTING cc_libc_SuspendThread *next_suspend;
static CC_LASTING cc_libc_ResumeThread *next_resume;

static CC_LASTING _Atomic cc_lock_id needed[MOST_NEEDED]; /* a cache */
static CC_LASTING atomic_bool is_needed[CC_NEEDS_LOADER + 1];
/* The runtime may make any callback on any of these, so one stands for all. */
static CC_LASTING atomic_bool were_apps_threads_stopped;
/* The subject has waited for a lock while the runtime kept a thread stopped. */
static CC_LASTING atomic_bool do_runtimes_stops_matter;

void cc_note_exposure(const cc_attempt *made)
{
    const cc_setting *setting = &made->setting;
    bool is_apps = !made->own->life && setting->visit && !setting->is_once;
    bool by_subject = made->own->was_stopped || (is_apps && were_apps_threads_stopped);
    const cc_claim *suspension =
        do_runtimes_stops_matter ? cc_claim_in(setting, CC_SUSPENSION_LOCK) : NULL;
    bool by_runtime = suspension && suspension->mode == CC_SHARED;
    if (!(by_subject || by_runtime) || cc_has_stopped_others())
        return;
    cc_claim going_on = cc_claim_to_go_on(&made->claim, by_runtime);
    cc_note_edge(made->own, setting, &made->claim, &going_on);
}

static _Atomic cc_lock_id *place_among_needed(cc_lock_id id)
{
    return &needed[(cc_mix(0, id) >> 32) % MOST_NEEDED];
}

void cc_note_stoppers_need(const cc_claim *stop, cc_lock_id id)
{
    if (stop->mode == CC_SHARED)
        do_runtimes_stops_matter = true;
    *place_among_needed(id) = id;
}

void cc_report_stoppers_need(cc_common_lock lock, const char *deed)
{
    cc_visit visit;
    is_needed[lock] = true;
    if (!cc_own_holder || !cc_work_begin(&visit))
        return;
    cc_report((cc_finding){CC_RULE_lock_suspended_thread, .stack = cc_stack_here(), .unwind = true,
                           .of_no_callback = true, .culprit = cc_mix(1, cc_own_holder->stopping),
                           CC_RELATED({"a thread was suspended at", cc_own_holder->stopping})},
              "a thread %s while it keeps another suspended, which may hold %s", deed,
              lock == CC_NEEDS_HEAP ? "the heap's lock" : "the loader lock");
    cc_work_end(visit);
    if (lock == CC_NEEDS_LOADER && cc_is_stopped_by_caller(cc_loader_locks_owner()))
        cc_end_deadlocked_process();
}

static bool is_among_needed(cc_lock_id id)
{
    return id && *place_among_needed(id) == id;
}

static bool has_what_stoppers_need(const cc_holder *holder, uint32_t thread)
{
    for (size_t i = 0; holder && i < holder->count; i++) {
        if (is_among_needed(holder->held[i].claim.id))
            return true;
    }
    /* A thread that waits may have been handed the lock; not if the caller has it. */
    const cc_wait *wait = holder && !holder->wait.is_for_condition ? &holder->wait : NULL;
    return (wait && is_among_needed(wait->claim.id) &&
            !cc_own_hold_at((const void *)wait->claim.address)) ||
           (is_needed[CC_NEEDS_LOADER] && cc_loader_locks_owner() == thread);
}

/* For how long a thread that has just been stopped is to be let go again. */
static unsigned patience_with(cc_thread_identity target, bool is_subjects_stop)
{
    const cc_holder *holder = cc_holder_of(target.id);
    if (cc_stop_of(target.id))
        return 0;
    if (cc_is_in_held_step(target) || (holder && holder->is_busy))
        return LAYERS_MILLISECONDS;
    bool matters = is_subjects_stop || do_runtimes_stops_matter;
    return matters && has_what_stoppers_need(holder, target.id) ? SUBJECTS_MILLISECONDS : 0;
}

/* The subject's call that this stop is for; 0 for one of the runtime's own. */
static cc_stack subjects_call(void)
{
    cc_stack stack = cc_stack_here();
    const cc_call *call = cc_current_thread ? cc_current_thread->innermost : NULL;
    if (stack || !call || call->activity != CC_API_Info_DoStackSnapshot)
        return stack;
    return cc_stack_of(&(uintptr_t){call->site - 1}, 1);
}

/* Does now what would allocate at its first use on this thread: the C library's state for it. */
static void prepare_thread(void)
{
    static CC_LASTING CC_THREAD_LOCAL bool is_prepared;
    char text[2];
    if (!is_prepared)
        (void)snprintf(text, sizeof text, "%u", (unsigned)is_prepared);
    is_prepared = true;
}

/* Returns whether the rules are to look at this stop. */
static bool note_subjects_stop(uint32_t target)
{
    cc_stack stack = cc_is_watched(CC_WATCH_LOCK) ? subjects_call() : 0;
    cc_holder *own = stack ? cc_holder_begin() : NULL;
    if (!own)
        return false;
    cc_checked(CC_RULE_lock_suspended_thread);
    own->stopping = stack;
    cc_holder *stopped = cc_holder_of(target);
    if (stopped)
        stopped->was_stopped = true;
    if (!stopped || !stopped->life)
        were_apps_threads_stopped = true;
    cc_holder_end(own);
    return true;
}

/* Returns false if the thread has been let go again. */
static bool try_to_stop(void *handle, cc_thread_identity target, bool is_subjects, uint64_t since,
                        uint32_t *result)
{
    bool locks_heaps = is_subjects && is_needed[CC_NEEDS_HEAP], stays = true;
    cc_hold_signals();
    if (locks_heaps)
        cc_lock_common_heaps();
    *result = next_suspend(handle);
    int saved_errno = errno;
    if (*result != failure) {
        uintptr_t at = cc_await_stop(handle);
        stays = !at ||
                cc_nanoseconds() - since >= patience_with(target, is_subjects) * UINT64_C(1000000);
        if (stays)
            cc_note_stop(target.id, is_subjects && cc_known_library_at(at));
        else
            next_resume(handle);
    }
    if (locks_heaps)
        cc_unlock_common_heaps();
    cc_release_signals();
    errno = saved_errno;
    return stays;
}

static uint32_t watch_suspend(void *handle)
{
    cc_thread_identity target = cc_identify_thread(handle);
    if (!target.id || target.id == cc_thread_id())
        return next_suspend(handle);
    int saved_errno = errno;
    prepare_thread();
    bool is_subjects = note_subjects_stop(target.id);
    uint64_t since = cc_nanoseconds();
    uint32_t result;
    errno = saved_errno;
    for (unsigned pause = FIRST_PAUSE_MICROSECONDS;
         !try_to_stop(handle, target, is_subjects, since, &result);
         pause = pause < LONGEST_PAUSE_MICROSECONDS / 2 ? 2 * pause : LONGEST_PAUSE_MICROSECONDS)
        cc_sleep_microseconds(pause);
    return result;
}

static uint32_t watch_resume(void *handle)
{
    cc_note_resumption(cc_identify_thread(handle).id);
    return next_resume(handle);
}

static void count_check(cc_call *callback)
{
    if (!callback->withheld && cc_has_stopped_others() && cc_is_watched(CC_WATCH_LOCK))
        cc_checked(CC_RULE_lock_suspended_thread);
}

static void start(void)
{
    CC_INTERCEPT_EVERYWHERE(SuspendThread, CC_ANYONE_PROVIDE, watch_suspend, &next_suspend);
    CC_INTERCEPT_EVERYWHERE(ResumeThread, CC_ANYONE_PROVIDE, watch_resume, &next_resume);
}

static const cc_observer observers[] = {
    {CC_CHECK_CALLBACK, count_check, CC_ONLY(CC_ON_RuntimeThreadSuspended)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .start = start)
