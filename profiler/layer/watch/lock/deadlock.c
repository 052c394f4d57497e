#include "layer/watch/lock/deadlock.h"

#include "base/hash.h"
#include "layer/watch/lock/findings.h"
#include "layer/watch/lock/runtime.h"
#include "layer/watch/lock/turn.h"
#include "os/suspension.h"

enum {
    /* How long the same threads must be in the same waits. A cycle of the subject's locks is
     * certain at the second look. The rest might yet be undone by a thread that is only slow. */
    CYCLE_MILLISECONDS = 1,
    RELOCK_MILLISECONDS = 500,
    DOUBTFUL_MILLISECONDS = 2000,
};

/* A thread on the way from this one, with the lock by which the last one waits for it. */
typedef struct step {
    const cc_holder *holder;
    cc_link link;
    uint64_t wait_number;
    size_t next_holder; /* to look at */
} step;

/* These are under the graph's lock. */
static step steps[CC_MOST_HOLDERS];
static uint32_t visited[CC_MOST_HOLDERS], last_look;

static const cc_wait *wait_of(const cc_holder *holder)
{
    return holder->wait.claim.id ? &holder->wait : &holder->request;
}

static const cc_hold *hold_of(const cc_holder *holder, cc_lock_id id)
{
    for (size_t i = 0; i < holder->count && i < CC_MOST_HELD; i++) {
        if (holder->held[i].claim.id == id)
            return &holder->held[i];
    }
    return NULL;
}

/* Only a thread that waits can be part of a cycle, and its wait says what it has of the runtime. */
static bool find_claim(const cc_holder *holder, cc_lock_id id, cc_claim *claim)
{
    const cc_hold *hold = hold_of(holder, id);
    if (hold) {
        *claim = hold->claim;
        return true;
    }
    const cc_wait *wait = &holder->wait;
    /* It may have been stopped between getting the lock and noting that. */
    if (wait->claim.id == id && cc_stop_of(holder->os_thread)) {
        *claim = wait->claim;
        return true;
    }
    for (size_t i = 0; wait->claim.id && i < wait->setting.count; i++) {
        *claim = wait->setting.held[i];
        if (claim->id == id)
            return true;
    }
    return false;
}

static bool has_returned(const cc_holder *holder, const cc_hold *hold)
{
    const cc_thread *thread = holder->thread;
    unsigned place = hold->claim.place;
    if (!thread || holder->life || place > CC_IN_DIRECT_HOOK)
        return false;
    const cc_counter *counters = thread->counters->counters;
    if (place < CC_METHOD_COUNT)
        return counters[place].active == 0;
    return counters[CC_STEP_DIRECT_ENTER].active == 0 &&
           counters[CC_STEP_DIRECT_LEAVE].active == 0 &&
           counters[CC_STEP_DIRECT_TAILCALL].active == 0;
}

/* What a thread waits for while it holds `link->held`. */
static bool find_wish(step *of)
{
    if ((of->wait_number = cc_stop_of(of->holder->os_thread))) {
        of->link.wanted = cc_claim_to_go_on(&of->link.held, true);
        return true;
    }
    const cc_wait *wait = wait_of(of->holder);
    of->wait_number = wait->number;
    of->link.wanted = wait->claim;
    if (of->link.wanted.id)
        return !wait->is_timed;
    const cc_hold *hold = hold_of(of->holder, of->link.held.id);
    if (!hold || !has_returned(of->holder, hold) || of->holder->thread->innermost)
        return false;
    of->wait_number = hold->visit;
    of->link.wanted = cc_claim_to_run(hold);
    of->link.wanted.mode = CC_SHARED; /* only a suspension that has begun is known to stop it */
    return true;
}

/* Returns the length of a cycle of waits through this thread, or 0. */
static size_t find_cycle(const cc_holder *own)
{
    last_look++;
    size_t length = 1;
    steps[0] = (step){own, {.wanted = own->wait.claim}, .wait_number = own->wait.number};
    while (length > 0) {
        step *last = &steps[length - 1];
        if (last->next_holder == cc_holders_used) {
            length--;
            continue;
        }
        size_t index = last->next_holder++;
        step next = {.holder = &cc_holders[index]};
        if (visited[index] == last_look ||
            !find_claim(next.holder, last->link.wanted.id, &next.link.held) ||
            !cc_must_wait(&last->link.wanted, &next.link.held))
            continue;
        if (next.holder == own) {
            steps[0].link.held = next.link.held;
            return length;
        }
        visited[index] = last_look;
        /* A request does not wait for the callbacks that it makes itself. */
        if (find_wish(&next) && next.link.wanted.id != next.link.held.id)
            steps[length++] = next;
    }
    return 0;
}

static bool has_lasted(cc_vigil *vigil, uint64_t digest, unsigned milliseconds)
{
    uint64_t now = cc_nanoseconds();
    if (vigil->digest != digest) {
        vigil->digest = digest;
        vigil->since = now;
    }
    return now - vigil->since >= milliseconds * UINT64_C(1000000);
}

static const cc_link *link_of_step(const void *all, size_t index)
{
    return &((const step *)all)[index].link;
}

static void judge_cycle(cc_vigil *vigil, size_t length)
{
    uint64_t digest = 0;
    unsigned patience = length == 1 ? RELOCK_MILLISECONDS : CYCLE_MILLISECONDS;
    for (size_t i = 0; i < length; i++) {
        digest = cc_mix(cc_mix(digest, steps[i].holder->number), steps[i].wait_number);
        patience = cc_is_runtimes_lock(steps[i].link.held.id) ? DOUBTFUL_MILLISECONDS : patience;
    }
    if (!has_lasted(vigil, digest, patience))
        return;
    if (length > 1) {
        cc_report_cycle((cc_cycle){link_of_step, steps, length});
        cc_end_deadlocked_process();
    }
    if (!vigil->finding)
        vigil->finding = cc_report_relock(&steps[0].link);
}

static void look_for_abandonment(const cc_holder *own, cc_vigil *vigil)
{
    const cc_claim *wanted = &own->wait.claim;
    for (size_t i = 0; i < cc_holders_used; i++) {
        const cc_holder *holder = &cc_holders[i];
        const cc_hold *hold = hold_of(holder, wanted->id);
        bool has_ended = holder->has_ended;
        if (!hold || !cc_must_wait(wanted, &hold->claim) ||
            !(has_ended ? !hold->is_robust : has_returned(holder, hold)))
            continue;
        uint64_t digest = cc_mix(cc_mix(has_ended, holder->number), hold->visit);
        if (!has_lasted(vigil, digest, has_ended ? RELOCK_MILLISECONDS : DOUBTFUL_MILLISECONDS))
            return;
        if (!vigil->finding)
            vigil->finding = cc_report_abandoned(wanted, &hold->claim, has_ended);
        if (has_ended && vigil->finding)
            cc_end_deadlocked_process();
        return;
    }
    vigil->digest = 0;
}

void cc_look_for_deadlock(const cc_holder *own, cc_vigil *vigil)
{
    if (!cc_graph_enter())
        return;
    size_t length = find_cycle(own);
    if (length > 0)
        judge_cycle(vigil, length);
    else
        look_for_abandonment(own, vigil);
    cc_graph_leave();
}

void cc_end_vigil(const cc_vigil *vigil)
{
    cc_visit visit;
    if (vigil->finding && cc_work_begin(&visit)) {
        cc_withdraw(vigil->finding);
        cc_work_end(visit);
    }
}
