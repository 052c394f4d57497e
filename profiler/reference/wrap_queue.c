#include "reference/wrap_queue.h"

#include "base/buffer.h"
#include "base/pattern.h"
#include "log/events.h"
#include "log/visit.h"
#include "os/monitor.h"

enum {
    /* Each request suspends the runtime, so it takes many methods at once. */
    BATCH = 256,
    /* The thread may be blocked inside the runtime, and the app must still exit. */
    LONGEST_JOIN_SECONDS = 2,
    /* Recompiles the methods that inlined a target. */
    REJIT_BLOCK_INLINING = 1,
    /* Asks for their bodies too. Without it, one that is itself a target loses its wrapper. */
    REJIT_INLINING_CALLBACKS = 2
};

typedef enum stage {
    NOT_STARTED,
    RUNNING,
    STOPPED
} stage;

typedef struct batch {
    uint32_t count;
    cc_wrap_target *targets[BATCH];
    ModuleID modules[BATCH];
    mdMethodDef tokens[BATCH];
} batch;

/* All of this changes under the monitor's lock, which is never held while the runtime is called. */
static cc_monitor monitor = CC_MONITOR_INITIALIZER;
static _Atomic stage state;
static cc_own_thread thread;
static cc_wrap_target *every_target;
static cc_buffer queue;     /* of cc_wrap_target *; never emptied, so a place in it is a time */
static size_t taken, ended; /* how many of those the thread has begun, and finished */

static size_t queued_so_far(void)
{
    return CC_COUNT(&queue, cc_wrap_target *);
}

static void enqueue(cc_wrap_target *target)
{
    if (!target->queued)
        cc_buffer_append(&queue, (const void *)&target, sizeof(cc_wrap_target *));
    target->queued = true;
    cc_monitor_wake_all(&monitor);
}

void cc_wrap_queue_add(cc_wrap_target *target)
{
    cc_lock_take(&monitor.lock);
    target->wanted = true;
    target->next = every_target;
    every_target = target;
    enqueue(target);
    cc_lock_drop(&monitor.lock);
}

static void take_batches(batch *rejits, batch *reverts)
{
    rejits->count = reverts->count = 0;
    /* Reverts are requested first, so one that follows a ReJIT waits for the next round. */
    for (; taken < queued_so_far() && rejits->count + reverts->count < BATCH; taken++) {
        cc_wrap_target *target = CC_ITEMS(&queue, cc_wrap_target *)[taken];
        if (!target->wanted && rejits->count > 0)
            break;
        batch *into = target->wanted ? rejits : reverts;
        target->queued = false;
        into->targets[into->count] = target;
        into->modules[into->count] = target->module;
        into->tokens[into->count++] = target->token;
    }
}

static void request_reverts(ICorProfilerInfo12 *info, const batch *reverts)
{
    HRESULT each[BATCH] = {0};
    HRESULT result =
        CC_CALL(info, RequestRevert, reverts->count, reverts->modules, reverts->tokens, each);
    for (uint32_t i = 0; i < reverts->count; i++)
        cc_log_WrapReverted(reverts->targets[i]->site.method, FAILED(result) ? result : each[i]);
}

static void request_rejits(ICorProfilerInfo12 *info, const batch *rejits)
{
    HRESULT result =
        CC_CALL(info, RequestReJITWithInliners, REJIT_BLOCK_INLINING | REJIT_INLINING_CALLBACKS,
                rejits->count, rejits->modules, rejits->tokens);
    for (uint32_t i = 0; i < rejits->count; i++)
        cc_log_WrapRequested(rejits->targets[i]->site.method, result);
}

static void *make_requests(void *unused)
{
    batch rejits, reverts;
    cc_lock_take(&monitor.lock);
    while (state == RUNNING) {
        if (taken == queued_so_far()) {
            cc_monitor_wait(&monitor);
            continue;
        }
        take_batches(&rejits, &reverts);
        cc_lock_drop(&monitor.lock);

        cc_visit visit = cc_visit_begin(0);
        if (reverts.count > 0 && cc_info())
            request_reverts(cc_info(), &reverts);
        if (rejits.count > 0 && cc_info())
            request_rejits(cc_info(), &rejits);
        cc_visit_end(visit);

        cc_lock_take(&monitor.lock);
        ended = taken;
        cc_monitor_wake_all(&monitor);
    }
    cc_lock_drop(&monitor.lock);
    return unused;
}

bool cc_wrap_queue_start(void)
{
    cc_lock_take(&monitor.lock);
    bool started =
        state == NOT_STARTED && cc_own_thread_start(&thread, "corcheck-rejit", make_requests);
    if (started)
        state = RUNNING;
    cc_lock_drop(&monitor.lock);
    return started;
}

bool cc_wrap_queue_is_running(void)
{
    return state == RUNNING;
}

void cc_wrap_queue_stop(void)
{
    cc_lock_take(&monitor.lock);
    stage was = atomic_exchange(&state, STOPPED);
    const char *reason = was == RUNNING ? "the process ended first" : "the helper never connected";
    for (; taken < queued_so_far(); taken++) {
        const cc_wrap_target *target = CC_ITEMS(&queue, cc_wrap_target *)[taken];
        if (target->wanted)
            cc_log_ILNotRewritten(target->site.method, reason);
    }
    cc_monitor_wake_all(&monitor);
    cc_lock_drop(&monitor.lock);
    if (was == RUNNING)
        cc_own_thread_join(thread, LONGEST_JOIN_SECONDS);
}

static bool makes_requests(void)
{
    return state == RUNNING && !queue.failed;
}

bool cc_wrap_queue_flush(void)
{
    cc_lock_take(&monitor.lock);
    size_t awaited = queued_so_far();
    while (state == RUNNING && ended < awaited)
        cc_monitor_wait(&monitor);
    bool flushed = makes_requests();
    cc_lock_drop(&monitor.lock);
    return flushed;
}

int32_t cc_wrap_queue_want(const char *patterns, bool wanted)
{
    int32_t changed = 0;
    cc_lock_take(&monitor.lock);
    for (cc_wrap_target *each = every_target; each && makes_requests(); each = each->next) {
        if (!each->skipped && each->wanted != wanted && cc_patterns_match(patterns, each->name)) {
            each->wanted = wanted;
            enqueue(each);
            changed++;
        }
    }
    /* A revert brings back a method's first code, with the targets that it had inlined. */
    for (cc_wrap_target *each = every_target; each && changed > 0 && !wanted; each = each->next) {
        if (!each->skipped && each->wanted && each->may_have_inliners)
            enqueue(each);
    }
    cc_lock_drop(&monitor.lock);
    return changed;
}
