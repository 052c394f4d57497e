#include "layer/watch/lock/holder.h"

#include <errno.h>

#include "layer/core/report.h"
#include "os/thread_end.h"

enum {
    MOST_ENDED = 256
};

/* Only the pages in use take memory. */
cc_holder cc_holders[CC_MOST_HOLDERS];
_Atomic size_t cc_holders_used;
CC_THREAD_LOCAL cc_holder *cc_own_holder;

static void (*tell_of_end)(cc_holder *holder);
static bool is_forked;

void cc_say_lock_limit(atomic_bool *said, const char *what)
{
    cc_visit visit;
    if (*said || !cc_work_begin(&visit))
        return;
    if (!atomic_exchange(said, true))
        cc_say_unwatched("lock", what, 0);
    cc_work_end(visit);
}

static void give_up_holder(void)
{
    static atomic_uint ended;
    cc_holder *own = cc_own_holder;
    if (!own)
        return;
    tell_of_end(own);
    cc_own_holder = NULL;
    own->wait.claim.id = own->request.claim.id = 0;
    own->thread = NULL;
    own->os_thread = 0;
    own->has_ended = own->count > 0 && ended++ < MOST_ENDED;
    if (!own->has_ended) {
        own->count = 0;
        own->is_taken = false;
    }
}

static void stand_aside(void)
{
    is_forked = true;
    cc_own_holder = NULL;
}

void cc_holders_start(void (*ended)(cc_holder *holder))
{
    tell_of_end = ended;
    cc_watch_thread_ends(give_up_holder);
    cc_at_fork_in_child(stand_aside);
}

cc_holder *cc_adopt_holder(void)
{
    static _Atomic uint64_t last_number;
    static atomic_bool said;
    if (is_forked)
        return NULL;
    for (size_t i = 0; i < CC_MOST_HOLDERS; i++) {
        cc_holder *own = &cc_holders[i];
        if (own->is_taken || atomic_exchange(&own->is_taken, true))
            continue;
        for (size_t used = cc_holders_used; used <= i;)
            atomic_compare_exchange_weak(&cc_holders_used, &used, i + 1);
        own->number = ++last_number;
        own->os_thread = cc_thread_id();
        own->was_stopped = false;
        /* The last thread's stack may be gone. */
        for (size_t j = 0; j < CC_RECENT_STACKS; j++)
            own->recent[j].trail.from = (cc_caller){0};
        own->request_call = NULL;
        cc_own_holder = own;
        int saved_errno = errno;
        cc_await_thread_end();
        errno = saved_errno;
        return own;
    }
    cc_say_lock_limit(&said, "the locks of threads beyond 16,384 at a time");
    return NULL;
}

cc_holder *cc_holder_of(uint32_t os_thread)
{
    for (size_t i = 0; i < cc_holders_used; i++) {
        if (cc_holders[i].os_thread == os_thread)
            return &cc_holders[i];
    }
    return NULL;
}

void cc_add_hold(cc_holder *own, const cc_claim *claim, const cc_setting *setting, bool is_robust)
{
    static atomic_bool said;
    cc_hold *same = cc_hold_at(own, claim->address);
    if (same && same->claim.id == claim->id) {
        same->depth++;
        return;
    }
    /* An earlier lock at the address was freed while it was held, or another thread released one.
     */
    same = same ? same : cc_hold_at(own, 0);
    if (same)
        memmove(same, same + 1, (size_t)(own->held + --own->count - same) * sizeof *same);
    if (own->count == CC_MOST_HELD) {
        cc_say_lock_limit(&said, "locks beyond the first 32 that one thread held at once");
        return;
    }
    own->held[own->count] = (cc_hold){
        .claim = *claim,
        .visit = setting->visit,
        .passed = own->count > 0 ? own->held[own->count - 1].passed : 0,
        .depth = 1,
        .is_cooperative = setting->count > 0 && setting->held[0].mode == CC_SHARED,
        .is_robust = is_robust,
    };
    atomic_signal_fence(memory_order_seq_cst);
    own->count++;
}

void cc_drop_hold(cc_holder *own, cc_hold *hold)
{
    if (--hold->depth > 0)
        return;
    cc_lock_id passed = hold->passed ? hold->passed : hold->claim.id;
    for (own->count--; hold < own->held + own->count; hold++) {
        hold[0] = hold[1];
        hold->passed = hold->passed ? hold->passed : passed;
    }
}

/* Only its own thread may move a holder's entries, so this leaves an empty one. */
void cc_drop_hold_elsewhere(uintptr_t address)
{
    for (size_t i = 0; i < cc_holders_used; i++) {
        cc_hold *hold = cc_hold_at(&cc_holders[i], address);
        if (hold) {
            hold->claim.id = 0;
            hold->claim.address = 0;
            return;
        }
    }
}
