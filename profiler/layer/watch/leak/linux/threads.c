/* Follows POSIX threads. */
#include "layer/watch/leak/threads.h"
#include "layer/core/part.h"
#include "layer/watch/intercept.h"

_Static_assert(sizeof(pthread_t) == sizeof(uintptr_t), "an ID is a word");

static pthread_key_t ending;

static cc_libc_pthread_create *next_create;
static cc_libc_pthread_detach *next_detach;
static cc_libc_pthread_join *next_join;
static cc_libc_pthread_tryjoin_np *next_tryjoin;
static cc_libc_pthread_timedjoin_np *next_timedjoin;
static cc_libc_pthread_clockjoin_np *next_clockjoin;

static void note_end(void *known)
{
    cc_thread_ends(known);
}

/* It ends in a jump, so that the thread's stack is as it would be without it. */
static void *begin(void *known)
{
    cc_thread_work work = cc_thread_begins(known, (uintptr_t)pthread_self());
    pthread_setspecific(ending, known);
    return work.run(work.argument);
}

static int watch_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                        void *argument)
{
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes)
        pthread_attr_getdetachstate(attributes, &state);
    cc_started *known =
        cc_thread_starting((cc_thread_work){run, argument}, state == PTHREAD_CREATE_JOINABLE);
    if (!known)
        return next_create(id, attributes, run, argument);
    int error = next_create(id, attributes, begin, known);
    cc_thread_started(known, error == 0 ? id : NULL);
    return error;
}

static int watch_detach(pthread_t id)
{
    cc_started *known = cc_find_joinable((uintptr_t)id);
    return cc_let_go(known, next_detach(id));
}

static int watch_join(pthread_t id, void **result)
{
    cc_started *known = cc_find_joinable((uintptr_t)id);
    return cc_let_go(known, next_join(id, result));
}

static int watch_tryjoin(pthread_t id, void **result)
{
    cc_started *known = cc_find_joinable((uintptr_t)id);
    return cc_let_go(known, next_tryjoin(id, result));
}

static int watch_timedjoin(pthread_t id, void **result, const struct timespec *limit)
{
    cc_started *known = cc_find_joinable((uintptr_t)id);
    return cc_let_go(known, next_timedjoin(id, result, limit));
}

static int watch_clockjoin(pthread_t id, void **result, int clock, const struct timespec *limit)
{
    cc_started *known = cc_find_joinable((uintptr_t)id);
    return cc_let_go(known, next_clockjoin(id, result, clock, limit));
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LEAK) || pthread_key_create(&ending, note_end) != 0)
        return;
    cc_never_let_go = "were never joined or detached";
    CC_INTERCEPT(pthread_create, CC_SUBJECT_TRACK, watch_create, &next_create);
    CC_INTERCEPT(pthread_detach, CC_ANYONE_TRACK, watch_detach, &next_detach);
    CC_INTERCEPT(pthread_join, CC_ANYONE_TRACK, watch_join, &next_join);
    CC_INTERCEPT(pthread_tryjoin_np, CC_ANYONE_TRACK, watch_tryjoin, &next_tryjoin);
    CC_INTERCEPT(pthread_timedjoin_np, CC_ANYONE_TRACK, watch_timedjoin, &next_timedjoin);
    CC_INTERCEPT(pthread_clockjoin_np, CC_ANYONE_TRACK, watch_clockjoin, &next_clockjoin);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
