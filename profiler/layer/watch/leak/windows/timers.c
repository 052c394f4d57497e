/* Follows the thread pool's timers; a waitable timer is a handle. A timer of a cleanup group or of
 * a private queue is left out, since it may be deleted with the others and unseen. */
#include "layer/watch/leak/timers.h"
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/threads.h"

static cc_libc_CreateThreadpoolTimer *next_create;
static cc_libc_CloseThreadpoolTimer *next_close;
static cc_libc_CreateTimerQueueTimer *next_queue;
static cc_libc_DeleteTimerQueueTimer *next_delete;

static void *watch_create(void *callback, void *context, const cc_pool_environment *environment)
{
    cc_note_use_of_pool();
    void *timer = next_create(callback, context, environment);
    if (timer && !(environment && environment->cleanup_group))
        cc_timer_created((uintptr_t)timer);
    return timer;
}

static void watch_close(void *timer)
{
    cc_timer_deleting((uintptr_t)timer);
    next_close(timer);
}

/* `a` is where the timer goes, `b` is its queue, `e` its delay and `f` its period. */
static int watch_queue CC_WORDS_7
{
    cc_note_use_of_pool();
    int succeeded = next_queue CC_PASS_7;
    if (succeeded && !b && !cc_is_fleeting_timer(e, f))
        cc_timer_created(*(const uintptr_t *)a);
    return succeeded;
}

static int watch_delete(void *queue, void *timer, void *event)
{
    cc_timer_deleting((uintptr_t)timer);
    return next_delete(queue, timer, event);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LEAK))
        return;
    CC_INTERCEPT(CloseThreadpoolTimer, CC_ANYONE_TRACK, watch_close, &next_close);
    CC_INTERCEPT(DeleteTimerQueueTimer, CC_ANYONE_TRACK, watch_delete, &next_delete);
    CC_INTERCEPT(CreateThreadpoolTimer, CC_SUBJECT_TRACK, watch_create, &next_create);
    CC_INTERCEPT(CreateTimerQueueTimer, CC_SUBJECT_TRACK, watch_queue, &next_queue);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
