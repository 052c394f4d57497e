#include "layer/watch/lock/overlap.h"

#include "layer/core/part.h"
#include "layer/watch/lock/turn.h"
#include "os/thread_end.h"

enum {
    MOST_LIVES = 1 << 12
};

static const uint32_t still_open = UINT32_MAX;

/* One of the subject's threads, from its start until it is joined, or has ended detached. */
typedef struct cc_life_span {
    uint64_t number; /* 0 while nobody uses this */
    uintptr_t thread;
    cc_routine routine;
    uint32_t since;
    bool is_detached, has_ended;
    cc_occasion *open;
} life;

static CC_LASTING life lives[MOST_LIVES];
static CC_LASTING size_t lives_used;
static CC_LASTING uint64_t last_number;
static CC_LASTING _Atomic uint32_t tick;
static CC_LASTING _Atomic cc_actor stage = CC_BY_START; /* for the runtime's threads */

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
    cc_holder *own = cc_were_threads_killed() ? NULL : cc_holder_begin();
    while (own && !cc_graph_enter()) {
    }
    return own;
}

static void leave(cc_holder *own)
{
    cc_graph_leave();
    cc_holder_end(own);
}

cc_life_mark cc_begin_life(cc_routine routine, bool is_detached)
{
    static atomic_bool said;
    cc_holder *own = enter();
    if (!own)
        return (cc_life_mark){0};
    advance(own);
    size_t i = 0;
    while (i < lives_used && lives[i].number)
        i++;
    cc_life_mark made = {0};
    if (i < MOST_LIVES) {
        lives_used += i == lives_used;
        lives[i] = (life){++last_number, 0, routine, tick, .is_detached = is_detached};
        made = (cc_life_mark){&lives[i], last_number};
    }
    leave(own);
    if (!made.life)
        cc_say_lock_limit(&said, "the starts and joins of own threads beyond 4,096 at a time");
    return made;
}

void cc_name_life(cc_life_mark made, const void *thread)
{
    cc_holder *own = enter();
    if (!own)
        return;
    if (!thread)
        end_life(made.life);
    else if (made.life->number == made.number && !made.life->thread)
        memcpy(&made.life->thread, thread, sizeof made.life->thread);
    leave(own);
}

cc_routine cc_enter_life(life *own_life, uintptr_t thread)
{
    cc_routine routine = own_life->routine;
    cc_this_thread(); /* for its counters */
    cc_holder *own = enter();
    if (own) {
        own_life->thread = thread ? thread : own_life->thread;
        own->life = own_life;
        leave(own);
    }
    return routine;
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

static life *life_of(uintptr_t thread)
{
    for (size_t i = 0; i < lives_used; i++) {
        if (lives[i].number && lives[i].thread == thread && thread && !lives[i].is_detached)
            return &lives[i];
    }
    return NULL;
}

cc_life_mark cc_find_life(uintptr_t thread)
{
    cc_holder *own = lives_used > 0 ? enter() : NULL;
    if (!own)
        return (cc_life_mark){0};
    life *found = life_of(thread);
    cc_life_mark result = {found, found ? found->number : 0};
    leave(own);
    return result;
}

void cc_note_join(cc_life_mark joined)
{
    cc_holder *own = joined.life ? enter() : NULL;
    if (!own)
        return;
    if (joined.life->number == joined.number)
        end_life(joined.life);
    advance(own);
    leave(own);
}

void cc_note_detach(uintptr_t thread)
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
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers, .library_opening = note_starting)
