#include "layer/watch/lock/overlap.h"

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/turn.h"

enum {
    MOST_LIVES = 1 << 12
};

static const uint32_t still_open = UINT32_MAX;

/* One of the subject's threads, from its start until it is joined, or has ended detached. */
typedef struct cc_own_thread {
    uint64_t number; /* 0 while nobody uses this */
    pthread_t thread;
    void *(*run)(void *);
    void *argument;
    uint32_t since;
    bool is_detached, has_ended;
    cc_occasion *open;
} life;

/* A life, unless its place has gone to another. */
typedef struct handle {
    life *life;
    uint64_t number;
} handle;

static CC_LASTING life lives[MOST_LIVES];
static CC_LASTING size_t lives_used;
static CC_LASTING uint64_t last_number;
static CC_LASTING _Atomic uint32_t tick;
static CC_LASTING _Atomic cc_actor stage = CC_BY_START; /* for the runtime's threads */

static CC_LASTING cc_libc_pthread_create *next_create;
static CC_LASTING cc_libc_pthread_detach *next_detach;
static CC_LASTING cc_libc_pthread_join *next_join;
static CC_LASTING cc_libc_pthread_tryjoin_np *next_tryjoin;
static CC_LASTING cc_libc_pthread_timedjoin_np *next_timedjoin;
static CC_LASTING cc_libc_pthread_clockjoin_np *next_clockjoin;
static CC_LASTING cc_libc_thrd_create *next_thrd_create;
static CC_LASTING cc_libc_thrd_detach *next_thrd_detach;
static CC_LASTING cc_libc_thrd_join *next_thrd_join;

cc_occasion cc_occasion_now(const cc_holder *own, const cc_setting *setting)
{
    if (own->life) {
        return (cc_occasion){CC_BY_OWN_THREAD, own->life->since, still_open, own->life->is_detached,
                             .run = own->number};
    }
    cc_actor actor = setting->visit && !setting->is_once ? CC_BY_CALLBACK : stage;
    uint32_t now = tick;
    return (cc_occasion){actor, now, now, .run = setting->visit ? setting->visit : own->number};
}

void cc_keep_occasion(const cc_holder *own, cc_occasion *occasion)
{
    if (own->life) {
        occasion->is_detached = own->life->is_detached;
        occasion->next_open = own->life->open;
        own->life->open = occasion;
    }
}

void cc_repeat_occasion(cc_occasion *kept, const cc_occasion *now)
{
    kept->last = now->last;
    kept->run = kept->run == now->run ? kept->run : 0;
}

bool cc_may_overlap(const cc_occasion *one, const cc_occasion *other)
{
    if (one->actor == CC_BY_CALLBACK && other->actor == CC_BY_CALLBACK)
        return one->run == 0 || one->run != other->run;
    if (one->actor != CC_BY_OWN_THREAD)
        return other->actor == CC_BY_OWN_THREAD && cc_may_overlap(other, one);
    if (other->actor == CC_BY_OWN_THREAD && one->run == other->run)
        return false;
    /* The subject waits for such a thread in some way that cannot be seen. */
    if (other->actor == CC_BY_END && one->is_detached)
        return false;
    return one->first <= other->last && other->first <= one->last;
}

static void close_occasions(life *of)
{
    for (; of->open; of->open = of->open->next_open)
        of->open->last = tick;
}

static void end_life(life *ended)
{
    close_occasions(ended);
    ended->number = 0;
}

/* What this thread does from now on comes after all that has ended so far. */
static void advance(const cc_holder *own)
{
    if (own->life)
        close_occasions(own->life);
    tick++;
    if (own->life)
        own->life->since = tick;
}

static cc_holder *enter(void)
{
    cc_holder *own = cc_holder_begin();
    while (own && !cc_graph_enter()) {
    }
    return own;
}

static void leave(cc_holder *own)
{
    cc_graph_leave();
    cc_holder_end(own);
}

static handle begin_life(void *(*run)(void *), void *argument, bool is_detached)
{
    static atomic_bool said;
    cc_holder *own = enter();
    if (!own)
        return (handle){0};
    advance(own);
    size_t i = 0;
    while (i < lives_used && lives[i].number)
        i++;
    handle made = {0};
    if (i < MOST_LIVES) {
        lives_used += i == lives_used;
        lives[i] = (life){++last_number, 0, run, argument, tick, .is_detached = is_detached};
        made = (handle){&lives[i], last_number};
    }
    leave(own);
    if (!made.life)
        cc_say_lock_limit(&said, "the starts and joins of own threads beyond 4,096 at a time");
    return made;
}

/* `thread` is null if it could not be started. Once the new thread runs it has named itself, and
 * may have freed what `thread` points to. */
static void name_life(handle made, const pthread_t *thread)
{
    cc_holder *own = enter();
    if (!own)
        return;
    if (!thread)
        end_life(made.life);
    else if (made.life->number == made.number && !made.life->thread)
        made.life->thread = *thread;
    leave(own);
}

/* It ends in a jump, and so leaves no frame under the subject's. C11's routine returns an int, in
 * the same register. */
static void *live(void *given)
{
    life *own_life = given;
    void *(*run)(void *) = own_life->run;
    void *argument = own_life->argument;
    cc_this_thread(); /* for its counters */
    cc_holder *own = enter();
    if (own) {
        own_life->thread = pthread_self();
        own->life = own_life;
        leave(own);
    }
    return run(argument);
}

void cc_note_thread_end(cc_holder *own)
{
    if (!own->life || !enter())
        return;
    own->life->has_ended = true;
    if (own->life->is_detached)
        end_life(own->life);
    own->life = NULL;
    leave(own);
}

static life *life_of(pthread_t thread)
{
    for (size_t i = 0; i < lives_used; i++) {
        if (lives[i].number && pthread_equal(lives[i].thread, thread))
            return &lives[i];
    }
    return NULL;
}

/* Before the join, since another thread may have the same pthread_t after it. */
static handle find_life(pthread_t thread)
{
    cc_holder *own = lives_used > 0 ? enter() : NULL;
    if (!own)
        return (handle){0};
    life *found = life_of(thread);
    handle result = {found, found ? found->number : 0};
    leave(own);
    return result;
}

static int note_join(handle joined, int result)
{
    cc_holder *own = result == 0 && joined.life ? enter() : NULL;
    if (!own)
        return result;
    if (joined.life->number == joined.number)
        end_life(joined.life);
    advance(own);
    leave(own);
    return result;
}

static void note_detach(pthread_t thread)
{
    cc_holder *own = lives_used > 0 ? enter() : NULL;
    if (!own)
        return;
    life *found = life_of(thread);
    if (found) {
        found->is_detached = true;
        for (cc_occasion *each = found->open; each; each = each->next_open)
            each->is_detached = true;
        if (found->has_ended)
            end_life(found);
    }
    leave(own);
}

static int watch_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                        void *argument)
{
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes)
        pthread_attr_getdetachstate(attributes, &state);
    handle made = begin_life(run, argument, state == PTHREAD_CREATE_DETACHED);
    if (!made.life)
        return next_create(thread, attributes, run, argument);
    int result = next_create(thread, attributes, live, made.life);
    name_life(made, result == 0 ? thread : NULL);
    return result;
}

static int watch_thrd_create(thrd_t *thread, thrd_start_t run, void *argument)
{
    handle made = begin_life((void *(*)(void *))(cc_function *)run, argument, false);
    if (!made.life)
        return next_thrd_create(thread, run, argument);
    int result = next_thrd_create(thread, (thrd_start_t)(cc_function *)live, made.life);
    name_life(made, result == thrd_success ? thread : NULL);
    return result;
}

#define WATCH_JOIN(name, parameters, arguments)                                                    \
    static int watch_##name parameters                                                             \
    {                                                                                              \
        handle joined = find_life(thread);                                                         \
        return note_join(joined, next_##name arguments);                                           \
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
    note_detach(thread);
    return next_detach(thread);
}

static int watch_thrd_detach(thrd_t thread)
{
    note_detach(thread);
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

static void note_starting(void)
{
    stage = CC_BY_START;
}

static void note_started(cc_call *initialize)
{
    (void)initialize;
    stage = CC_BY_CALLBACK;
}

static void note_ending(cc_call *callback)
{
    (void)callback;
    stage = CC_BY_END;
}

static const cc_observer observers[] = {
    {CC_SUBJECT_RETURNED, note_started, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {CC_NOTE_CALLBACK, note_ending, CC_ONLY(CC_ON_Shutdown, CC_ON_ProfilerDetachSucceeded)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .start = start,
                 .library_opening = note_starting)
