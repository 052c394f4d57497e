/* Stands in front of the subject's starts and joins of threads. */
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/overlap.h"

typedef void *routine(void *);
_Static_assert(sizeof(pthread_t) == sizeof(uintptr_t), "it names a life");

static CC_LASTING cc_libc_pthread_create *next_create;
static CC_LASTING cc_libc_pthread_detach *next_detach;
static CC_LASTING cc_libc_pthread_join *next_join;
static CC_LASTING cc_libc_pthread_tryjoin_np *next_tryjoin;
static CC_LASTING cc_libc_pthread_timedjoin_np *next_timedjoin;
static CC_LASTING cc_libc_pthread_clockjoin_np *next_clockjoin;
static CC_LASTING cc_libc_thrd_create *next_thrd_create;
static CC_LASTING cc_libc_thrd_detach *next_thrd_detach;
static CC_LASTING cc_libc_thrd_join *next_thrd_join;

/* It ends in a jump, and so leaves no frame under the subject's. C11's routine returns an int, in
 * the same register. */
static void *live(void *life)
{
    cc_routine entered = cc_enter_life(life, (uintptr_t)pthread_self());
    return ((routine *)entered.run)(entered.argument);
}

static int watch_create(pthread_t *thread, const pthread_attr_t *attributes, routine *run,
                        void *argument)
{
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes)
        pthread_attr_getdetachstate(attributes, &state);
    cc_life_mark made =
        cc_begin_life((cc_routine){(cc_function *)run, argument}, state == PTHREAD_CREATE_DETACHED);
    if (!made.life)
        return next_create(thread, attributes, run, argument);
    int result = next_create(thread, attributes, live, made.life);
    cc_name_life(made, result == 0 ? thread : NULL);
    return result;
}

static int watch_thrd_create(thrd_t *thread, thrd_start_t run, void *argument)
{
    cc_life_mark made = cc_begin_life((cc_routine){(cc_function *)run, argument}, false);
    if (!made.life)
        return next_thrd_create(thread, run, argument);
    int result = next_thrd_create(thread, (thrd_start_t)(cc_function *)live, made.life);
    cc_name_life(made, result == thrd_success ? thread : NULL);
    return result;
}

#define WATCH_JOIN(name, parameters, arguments)                                                    \
    static int watch_##name parameters                                                             \
    {                                                                                              \
        cc_life_mark joined = cc_find_life((uintptr_t)thread);                                     \
        int error = next_##name arguments;                                                         \
        if (error == 0)                                                                            \
            cc_note_join(joined);                                                                  \
        return error;                                                                              \
    }
WATCH_JOIN(join, (pthread_t thread, void **result), (thread, result))
WATCH_JOIN(tryjoin, (pthread_t thread, void **result), (thread, result))
WATCH_JOIN(timedjoin, (pthread_t thread, void **result, const struct timespec *until),
           (thread, result, until))
WATCH_JOIN(clockjoin,
           (pthread_t thread, void **result, clockid_t clock, const struct timespec *until),
           (thread, result, clock, until))
WATCH_JOIN(thrd_join, (thrd_t thread, int *result), (thread, result))

static int watch_detach(pthread_t thread)
{
    cc_note_detach((uintptr_t)thread);
    return next_detach(thread);
}

static int watch_thrd_detach(thrd_t thread)
{
    cc_note_detach((uintptr_t)thread);
    return next_thrd_detach(thread);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LOCK))
        return;
    CC_INTERCEPT(pthread_create, CC_SUBJECT_TRACK, watch_create, &next_create);
    CC_INTERCEPT(thrd_create, CC_SUBJECT_TRACK, watch_thrd_create, &next_thrd_create);
    CC_INTERCEPT(pthread_detach, CC_ANYONE_TRACK, watch_detach, &next_detach);
    CC_INTERCEPT(thrd_detach, CC_ANYONE_TRACK, watch_thrd_detach, &next_thrd_detach);
    CC_INTERCEPT(pthread_join, CC_ANYONE_TRACK, watch_join, &next_join);
    CC_INTERCEPT(pthread_tryjoin_np, CC_ANYONE_TRACK, watch_tryjoin, &next_tryjoin);
    CC_INTERCEPT(pthread_timedjoin_np, CC_ANYONE_TRACK, watch_timedjoin, &next_timedjoin);
    CC_INTERCEPT(pthread_clockjoin_np, CC_ANYONE_TRACK, watch_clockjoin, &next_clockjoin);
    CC_INTERCEPT(thrd_join, CC_ANYONE_TRACK, watch_thrd_join, &next_thrd_join);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
