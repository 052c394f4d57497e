/* Stands in front of the subject's calls on critical sections and SRW locks. With a shared C++
 * library, std::mutex and its kin are that library's calls of the same functions.
 *
 * No thread is stopped between changing a lock and noting that, so the books say who holds it. */
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/findings.h"
#include "layer/watch/lock/identity.h"
#include "layer/watch/lock/windows/identity.h"
#include "layer/watch/lock/windows/loader.h"
#include "layer/watch/lock/windows/stops.h"
#include "layer/watch/lock/windows/watchdog.h"
#include "os/stacks/libraries.h"
#include "os/thread_end.h"
#include "os/windows/threading/locks.h"

enum {
    CONDITION_IS_SHARED = 1
};

#define BLOCKING(X)                                                                                \
    X(EnterCriticalSection, CC_CRITICAL_SECTION)                                                   \
    X(AcquireSRWLockExclusive, CC_SRW_LOCK)                                                        \
    X(AcquireSRWLockShared, CC_SHARED_SRW_LOCK)
#define TRYING(X)                                                                                  \
    X(TryEnterCriticalSection, CC_CRITICAL_SECTION, int)                                           \
    X(TryAcquireSRWLockExclusive, CC_SRW_LOCK, uint8_t)                                            \
    X(TryAcquireSRWLockShared, CC_SHARED_SRW_LOCK, uint8_t)
#define RELEASING(X)                                                                               \
    X(LeaveCriticalSection, CC_CRITICAL_SECTION)                                                   \
    X(ReleaseSRWLockExclusive, CC_SRW_LOCK)                                                        \
    X(ReleaseSRWLockShared, CC_SHARED_SRW_LOCK)
#define RENEWING(X) X(InitializeCriticalSection, ) X(DeleteCriticalSection, ) X(InitializeSRWLock, )
#define OF_THE_SUBJECT(X)                                                                          \
    BLOCKING(X) TRYING(X) X(SleepConditionVariableCS, ) X(SleepConditionVariableSRW, )
/* A call that is a function's last act leaves no frame to say whose it is. */
#define OF_ANYONE(X)                                                                               \
    RELEASING(X)                                                                                   \
    RENEWING(X) X(InitializeCriticalSectionAndSpinCount, ) X(InitializeCriticalSectionEx, )

#define DECLARE(name, ...) static CC_LASTING cc_libc_##name *next_##name;
OF_THE_SUBJECT(DECLARE)
OF_ANYONE(DECLARE)

static inline bool try_once(void *lock, cc_lock_kind kind)
{
    return kind == CC_CRITICAL_SECTION ? CC_REAL(TryEnterCriticalSection)(lock)
           : kind == CC_SRW_LOCK       ? CC_REAL(TryAcquireSRWLockExclusive)(lock)
                                       : CC_REAL(TryAcquireSRWLockShared)(lock);
}

/* Leaves the holder busy. Inlined, so that its caller is the wrapper's. */
__attribute__((always_inline)) static inline bool begin(cc_attempt *made, void *lock,
                                                        cc_lock_kind kind)
{
    if (cc_were_threads_killed() || !cc_attempt_begin(made, lock))
        return false;
    cc_lock_id id = cc_windows_lock_id(made->own, &made->setting, lock);
    cc_lock_mode mode = kind == CC_SHARED_SRW_LOCK ? cc_srw_reading_mode(id) : CC_EXCLUSIVE;
    cc_attempt_claim(made, CC_CALLER, id, kind, mode);
    return true;
}

static void finish(const cc_attempt *made)
{
    cc_add_hold(made->own, &made->claim, &made->setting, false);
    cc_note_exposure(made);
    cc_holder_end(made->own);
}

/* The order of a shared C library's own locks, such as those of its streams, is its own affair. */
static bool is_c_librarys(const cc_attempt *made)
{
    return made->claim.kind == CC_CRITICAL_SECTION &&
           cc_libraries[cc_known_library_at(cc_approach_here().asker)].is_shared;
}

static void note_order(const cc_attempt *made)
{
    if (made->claim.kind == CC_SRW_LOCK && cc_may_meet_readers(made))
        cc_note_srw_writer(made->claim.id);
    if (made->own->count + made->setting.count == 0)
        return;
    const cc_claim *stop = cc_claim_in(&made->setting, CC_STOP_LOCK);
    if (stop)
        cc_note_stoppers_need(stop, made->claim.id);
    if (!is_c_librarys(made)) {
        cc_attempt ordered = *made;
        cc_leave_out_load(&ordered.setting);
        cc_attempt_note_order(&ordered);
    } else if (stop && !cc_hold_at(made->own, made->claim.address)) {
        cc_note_edge(made->own, &made->setting, stop, &made->claim);
    }
}

/* Windows would end the process here, with the rest of its destructors not run. Wine would hang. */
static void check_for_killed_holder(const void *lock)
{
    for (cc_holder *each = cc_holders; each < cc_holders + cc_holders_used; each++) {
        const cc_hold *hold = each == cc_own_holder ? NULL : cc_hold_at(each, (uintptr_t)lock);
        if (hold && cc_report_abandoned(&(cc_claim){.stack = cc_stack_here()}, &hold->claim, true))
            cc_end_deadlocked_process();
    }
}

__attribute__((always_inline)) static inline void take(void *lock, cc_lock_kind kind,
                                                       void (*wait)(void *lock))
{
    cc_attempt made;
    cc_hold_signals();
    bool is_taken = try_once(lock, kind), is_watched = begin(&made, lock, kind);
    cc_release_signals();
    if (is_watched)
        note_order(&made);
    if (is_watched && !is_taken) {
        made.claim.stack = cc_stack_here();
        cc_wait outer = cc_begin_wait(&made, false, false);
        wait(lock);
        cc_end_watched_wait(&made, &outer);
    } else if (!is_taken) {
        if (kind != CC_CRITICAL_SECTION && cc_were_threads_killed())
            check_for_killed_holder(lock);
        wait(lock);
    }
    if (is_watched)
        finish(&made);
}

static void report_release(cc_related taken, bool is_contained, const char *what)
{
    cc_visit visit;
    cc_stack stack = cc_stack_here();
    /* With no frame of the subject's, the call was its last act, or else is another's. */
    if ((!stack && cc_libraries[cc_known_library_at(cc_approach_here().asker)].is_shared) ||
        !cc_work_begin(&visit))
        return;
    cc_report((cc_finding){CC_RULE_lock_bad_release, .stack = stack, .unwind = true,
                           .contained = is_contained, .harmless = !is_contained, CC_RELATED(taken)},
              "%s", what);
    cc_work_end(visit);
}

/* Returns whether the release is to go ahead. */
static bool check_release_of_unheld(const void *lock, cc_lock_kind kind)
{
    bool is_section = kind == CC_CRITICAL_SECTION;
    uint32_t owner = is_section ? cc_critical_sections_owner(lock) : 0;
    if (is_section ? owner == 0 : cc_is_free_srw_lock(lock)) {
        report_release((cc_related){0}, true,
                       is_section ? "a thread leaves a critical section that no thread has entered"
                                  : "a thread releases an SRW lock that no thread holds");
        return false;
    }
    if (is_section && owner == cc_thread_id())
        return true;
    if (is_section)
        report_release((cc_related){0}, false,
                       "a thread leaves a critical section that another thread has entered");
    if (cc_may_have_id(lock))
        cc_drop_hold_elsewhere((uintptr_t)lock);
    return true;
}

static void release_as(void *lock, cc_lock_kind kind)
{
    (kind == CC_CRITICAL_SECTION ? next_LeaveCriticalSection
     : kind == CC_SRW_LOCK       ? next_ReleaseSRWLockExclusive
                                 : next_ReleaseSRWLockShared)(lock);
}

static void release(void *lock, cc_lock_kind kind)
{
    cc_hold *hold = cc_own_hold_at(lock);
    if (!hold || cc_were_threads_killed()) {
        if (cc_were_threads_killed() || check_release_of_unheld(lock, kind))
            release_as(lock, kind);
        return;
    }
    /* The books may be of an earlier lock at the address, which was freed while it was held. */
    if (hold->claim.kind != kind && hold->claim.id == cc_id_by_address((uintptr_t)lock)) {
        report_release((cc_related){"it was taken at", hold->claim.stack}, true,
                       kind == CC_SRW_LOCK
                           ? "ReleaseSRWLockExclusive was called for a lock that is held shared"
                           : "ReleaseSRWLockShared was called for a lock that is held exclusively");
        kind = hold->claim.kind;
    }
    cc_hold_signals();
    cc_release done = cc_note_release(hold);
    release_as(lock, kind);
    cc_release_signals();
    if (done.lock && cc_after_release)
        cc_tell_of_release(&done);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WATCH_BLOCKING(name, kind)                                                                 \
    static void watch_##name(void *lock)                                                           \
    {                                                                                              \
        take(lock, kind, next_##name);                                                             \
    }
/* These can give up, so they add no edge. */
#define WATCH_TRYING(name, kind, type)                                                             \
    static type watch_##name(void *lock)                                                           \
    {                                                                                              \
        cc_attempt made;                                                                           \
        cc_hold_signals();                                                                         \
        type is_taken = next_##name(lock);                                                         \
        bool is_watched = is_taken && begin(&made, lock, kind);                                    \
        cc_release_signals();                                                                      \
        if (is_watched)                                                                            \
            finish(&made);                                                                         \
        return is_taken;                                                                           \
    }
#define WATCH_RELEASING(name, kind)                                                                \
    static void watch_##name(void *lock)                                                           \
    {                                                                                              \
        release(lock, kind);                                                                       \
    }
#define WATCH_RENEWING(name, ...)                                                                  \
    static void watch_##name(void *lock)                                                           \
    {                                                                                              \
        renew(lock);                                                                               \
        next_##name(lock);                                                                         \
    }
/* The thread takes the lock again whatever the result, and with no limit on that wait. */
#define WATCH_CONDITION(name, kind, parameters, arguments)                                         \
    static int watch_##name parameters                                                             \
    {                                                                                              \
        cc_attempt made;                                                                           \
        cc_hold *hold = cc_own_hold_at(lock);                                                      \
        if (hold)                                                                                  \
            cc_note_release(hold);                                                                 \
        if (!begin(&made, lock, kind))                                                             \
            return next_##name arguments;                                                          \
        note_order(&made);                                                                         \
        cc_wait outer = begin_condition_wait(&made);                                               \
        int result = next_##name arguments;                                                        \
        cc_end_watched_wait(&made, &outer);                                                        \
        finish(&made);                                                                             \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

static void renew(const void *lock)
{
    if (cc_may_have_id(lock))
        cc_note_initialisation((uintptr_t)lock);
}

static cc_wait begin_condition_wait(const cc_attempt *made)
{
    if (!cc_claim_in(&made->setting, CC_LOADER_LOCK))
        return cc_begin_wait(made, false, true);
    cc_attempt stalling = *made;
    cc_claim_loader_lock(&stalling);
    return cc_begin_wait(&stalling, false, false);
}

BLOCKING(WATCH_BLOCKING)
TRYING(WATCH_TRYING)
RELEASING(WATCH_RELEASING)
RENEWING(WATCH_RENEWING)
WATCH_CONDITION(SleepConditionVariableCS, CC_CRITICAL_SECTION,
                (void *condition, void *lock, uint32_t limit), (condition, lock, limit))
WATCH_CONDITION(SleepConditionVariableSRW,
                flags &CONDITION_IS_SHARED ? CC_SHARED_SRW_LOCK : CC_SRW_LOCK,
                (void *condition, void *lock, uint32_t limit, uint32_t flags),
                (condition, lock, limit, flags))

static int watch_InitializeCriticalSectionAndSpinCount(void *lock, uint32_t spins)
{
    renew(lock);
    return next_InitializeCriticalSectionAndSpinCount(lock, spins);
}

static int watch_InitializeCriticalSectionEx(void *lock, uint32_t spins, uint32_t flags)
{
    renew(lock);
    return next_InitializeCriticalSectionEx(lock, spins, flags);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LOCK))
        return;
    cc_count_step_as_check(CC_METHOD_COUNT + CC_RULE_lock_order, CC_RULE_lock_bad_release);
#define FOR_THE_SUBJECT(name, ...)                                                                 \
    CC_INTERCEPT_IN_LANGUAGES(name, CC_SUBJECT_PROVIDE, watch_##name, &next_##name);
#define FOR_ANYONE(name, ...)                                                                      \
    CC_INTERCEPT_IN_LANGUAGES(name, CC_ANYONE_TRACK, watch_##name, &next_##name);
    OF_THE_SUBJECT(FOR_THE_SUBJECT)
    OF_ANYONE(FOR_ANYONE)
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
