#include "layer/watch/leak/threads.h"

#include <stdlib.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/watch/fd/table.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/findings.h"
#include "layer/watch/leak/holdings.h"

enum {
    BUCKETS = 1 << 10,
    MANY_UNJOINED = 16
};

typedef struct thread {
    void *(*run)(void *);
    void *argument;
    cc_stack stack;
    pthread_t id;
    /* Of its creator, of itself, of a call that may join it, and of the list. */
    unsigned references;
    bool is_joinable, was_listed, ended_before_shutdown;
    struct thread *next;
} thread;

static cc_lock threads_lock = CC_LOCK_INITIALIZER;
static thread *joinable[BUCKETS];
static atomic_int running;
static atomic_bool is_shutting_down;
static pthread_key_t ending;

static cc_libc_pthread_create *next_create;
static cc_libc_pthread_detach *next_detach;
static cc_libc_pthread_join *next_join;
static cc_libc_pthread_tryjoin_np *next_tryjoin;
static cc_libc_pthread_timedjoin_np *next_timedjoin;
static cc_libc_pthread_clockjoin_np *next_clockjoin;

bool cc_subject_runs_threads(void)
{
    return running > 0;
}

static thread **bucket_of(pthread_t id)
{
    return &joinable[(uint64_t)id * UINT64_C(0x9e3779b97f4a7c15) >> 54];
}

/* Ends a stretch that began by taking the lock, and gives up one reference. */
static void unlock_and_drop(thread *known)
{
    bool is_last = --known->references == 0;
    cc_lock_drop(&threads_lock);
    if (is_last) {
        cc_released(CC_THREADS, known->stack, 1);
        free(known);
    }
}

/* The thread may detach itself before its creator has learnt its ID, so both do this. */
static void list_once(thread *known, pthread_t id)
{
    if (known->is_joinable && !known->was_listed) {
        known->id = id;
        known->next = *bucket_of(id);
        *bucket_of(id) = known;
        known->references++;
    }
    known->was_listed = true;
}

static void note_end(void *record)
{
    thread *known = record;
    if (!cc_is_watched_process())
        return;
    running--;
    cc_lock_take(&threads_lock);
    known->ended_before_shutdown = !is_shutting_down;
    unlock_and_drop(known);
}

/* It ends in a jump, so that the thread's stack is as it would be without it. */
static void *begin(void *record)
{
    thread *known = record;
    cc_lock_take(&threads_lock);
    list_once(known, pthread_self());
    cc_lock_drop(&threads_lock);
    pthread_setspecific(ending, known);
    return known->run(known->argument);
}

static int watch_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                        void *argument)
{
    thread *known = cc_is_watched_process() ? malloc(sizeof *known) : NULL;
    if (!known)
        return next_create(id, attributes, run, argument);
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes)
        pthread_attr_getdetachstate(attributes, &state);
    *known = (thread){run, argument, cc_stack_here(), .references = 2,
                      .is_joinable = state == PTHREAD_CREATE_JOINABLE};
    cc_acquired(CC_THREADS, known->stack, 1);
    running++;
    int error = next_create(id, attributes, begin, known);
    cc_lock_take(&threads_lock);
    if (error != 0) {
        running--;
        known->references--;
    } else if (!known->was_listed) { /* otherwise the thread may have freed what `id` is in */
        list_once(known, *id);
    }
    unlock_and_drop(known);
    return error;
}

/* Before the call, since afterwards a new thread may have the ID. */
static thread *find(pthread_t id)
{
    if (!cc_is_watched_process())
        return NULL;
    cc_lock_take(&threads_lock);
    thread *known = *bucket_of(id);
    while (known && !pthread_equal(known->id, id))
        known = known->next;
    if (known)
        known->references++;
    cc_lock_drop(&threads_lock);
    return known;
}

static int let_go(thread *known, int error)
{
    if (!known)
        return error;
    cc_lock_take(&threads_lock);
    if (error == 0 && known->is_joinable) {
        thread **link = bucket_of(known->id);
        while (*link != known)
            link = &(*link)->next;
        *link = known->next;
        known->is_joinable = false;
        known->references--;
    }
    unlock_and_drop(known);
    return error;
}

static int watch_detach(pthread_t id)
{
    thread *known = find(id);
    return let_go(known, next_detach(id));
}

static int watch_join(pthread_t id, void **result)
{
    thread *known = find(id);
    return let_go(known, next_join(id, result));
}

static int watch_tryjoin(pthread_t id, void **result)
{
    thread *known = find(id);
    return let_go(known, next_tryjoin(id, result));
}

static int watch_timedjoin(pthread_t id, void **result, const struct timespec *limit)
{
    thread *known = find(id);
    return let_go(known, next_timedjoin(id, result, limit));
}

static int watch_clockjoin(pthread_t id, void **result, int clock, const struct timespec *limit)
{
    thread *known = find(id);
    return let_go(known, next_clockjoin(id, result, clock, limit));
}

static void note_shutdown(cc_call *shutdown)
{
    (void)shutdown;
    is_shutting_down = true;
}

/* A pool that is told to stop in Shutdown need not be joined, since the process is ending. */
static void check_joined(cc_call *shutdown)
{
    (void)shutdown;
    cc_stack limit = cc_stack_limit();
    unsigned *unjoined = cc_is_watched(CC_WATCH_LEAK) ? calloc(limit, sizeof *unjoined) : NULL;
    if (!unjoined)
        return;
    cc_lock_take(&threads_lock);
    for (size_t i = 0; i < BUCKETS; i++) {
        for (const thread *each = joinable[i]; each; each = each->next) {
            if (each->ended_before_shutdown && each->stack < limit)
                unjoined[each->stack]++;
        }
    }
    cc_lock_drop(&threads_lock);
    for (cc_stack stack = 1; stack < limit; stack++) {
        if (unjoined[stack] >= MANY_UNJOINED && !cc_was_reported(CC_THREADS, stack))
            cc_report((cc_finding){CC_RULE_leak_thread, .stack = stack, .harmless = true,
                                   .of_no_callback = true},
                      "%u threads that were started here had ended before Shutdown, and were never "
                      "joined or detached",
                      unjoined[stack]);
    }
    free(unjoined);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LEAK) || pthread_key_create(&ending, note_end) != 0)
        return;
    CC_INTERCEPT(pthread_create, CC_SUBJECT_TRACK, watch_create, &next_create);
    CC_INTERCEPT(pthread_detach, CC_ANYONE_TRACK, watch_detach, &next_detach);
    CC_INTERCEPT(pthread_join, CC_ANYONE_TRACK, watch_join, &next_join);
    CC_INTERCEPT(pthread_tryjoin_np, CC_ANYONE_TRACK, watch_tryjoin, &next_tryjoin);
    CC_INTERCEPT(pthread_timedjoin_np, CC_ANYONE_TRACK, watch_timedjoin, &next_timedjoin);
    CC_INTERCEPT(pthread_clockjoin_np, CC_ANYONE_TRACK, watch_clockjoin, &next_clockjoin);
}

static const cc_observer observers[] = {
    {CC_NOTE_CALLBACK, note_shutdown, CC_ONLY(CC_ON_Shutdown)},
    {CC_CONCLUDE, check_joined, CC_ONLY(CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .start = start)
