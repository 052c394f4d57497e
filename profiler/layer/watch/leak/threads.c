#include "layer/watch/leak/threads.h"

#include <stdlib.h>
#include <string.h>

#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/watch/fd/table.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/findings.h"
#include "layer/watch/leak/holdings.h"
#include "os/thread_end.h"

enum {
    BUCKETS = 1 << 10,
    MANY_UNJOINED = 16
};

typedef struct cc_started {
    cc_thread_work work;
    cc_stack stack;
    uintptr_t id;
    /* Of its creator, of itself, of a call that may join it, and of the list. */
    unsigned references;
    bool is_joinable, was_listed, ended_before_shutdown;
    struct cc_started *next;
} thread;

static cc_lock threads_lock = CC_LOCK_INITIALIZER;
static thread *joinable[BUCKETS];
static atomic_int running;
static atomic_bool is_shutting_down, uses_pool;
const char *cc_never_let_go;

bool cc_subject_runs_threads(void)
{
    return running > 0 || uses_pool;
}

void cc_note_use_of_pool(void)
{
    uses_pool = true;
}

/* In a forked child, and once Windows has killed the other threads, the lock may be taken for good.
 */
static bool can_lock(void)
{
    return cc_is_watched_process() && !cc_were_threads_killed();
}

static thread **bucket_of(uintptr_t id)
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
static void list_once(thread *known, uintptr_t id)
{
    if (known->is_joinable && !known->was_listed) {
        known->id = id;
        known->next = *bucket_of(id);
        *bucket_of(id) = known;
        known->references++;
    }
    known->was_listed = true;
}

void cc_thread_ends(cc_started *known)
{
    if (!can_lock())
        return;
    running--;
    cc_lock_take(&threads_lock);
    known->ended_before_shutdown = !is_shutting_down;
    unlock_and_drop(known);
}

cc_thread_work cc_thread_begins(cc_started *known, uintptr_t id)
{
    cc_lock_take(&threads_lock);
    if (id != 0)
        list_once(known, id);
    cc_lock_drop(&threads_lock);
    return known->work;
}

cc_started *cc_thread_starting(cc_thread_work work, bool is_joinable)
{
    thread *known = can_lock() ? malloc(sizeof *known) : NULL;
    if (!known)
        return NULL;
    *known = (thread){work, cc_stack_here(), .references = 2, .is_joinable = is_joinable};
    cc_acquired(CC_THREADS, known->stack, 1);
    running++;
    return known;
}

void cc_thread_started(cc_started *known, const void *id)
{
    cc_lock_take(&threads_lock);
    if (!id) {
        running--;
        known->references--;
    } else if (!known->was_listed) { /* otherwise the thread may have freed what `id` is in */
        uintptr_t number;
        memcpy(&number, id, sizeof number);
        list_once(known, number);
    }
    unlock_and_drop(known);
}

cc_started *cc_find_joinable(uintptr_t id)
{
    if (!can_lock())
        return NULL;
    cc_lock_take(&threads_lock);
    thread *known = *bucket_of(id);
    while (known && known->id != id)
        known = known->next;
    if (known)
        known->references++;
    cc_lock_drop(&threads_lock);
    return known;
}

int cc_let_go(cc_started *known, int error)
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
                      "%u threads that were started here had ended before Shutdown, and %s",
                      unjoined[stack], cc_never_let_go);
    }
    free(unjoined);
}

static const cc_observer observers[] = {
    {CC_NOTE_CALLBACK, note_shutdown, CC_ONLY(CC_ON_Shutdown)},
    {CC_CONCLUDE, check_joined, CC_ONLY(CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
