#include "layer/rules/call/attempts.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/map.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/rules/call/circumstances.h"

enum {
    MOST_TARGETS = 1 << 16, /* of one finding; with more than that it stands */
    MISSED = 1,
    REACHED,
};

/* The refusals behind one finding. */
typedef struct attempts {
    cc_finding_number finding;
    cc_amends amends;
    cc_activity goal;
    uintptr_t site;
    cc_map targets; /* to MISSED, or to REACHED once a success has followed */
    uint64_t target_count, missed;
    uint64_t repeats; /* of the finding, that nothing has made up for yet */

    /* Of the latest refusal, if the goal is the event mask. */
    uint64_t occasion;
    COR_PRF_MONITOR wanted, changed;

    struct attempts *next;
} attempts;

static cc_lock attempts_lock = CC_LOCK_INITIALIZER;
static attempts *newest;
static _Atomic uint64_t missed_by_goal[CC_METHOD_COUNT];

/* A request whose IDs and tokens are all in arrays has a target for each place in them. */
static bool is_batch(const cc_method *method)
{
    for (int i = 0; i < method->parameter_count; i++) {
        if (method->parameters[i].names_target)
            return method->parameters[i].length >= 0;
    }
    return false;
}

static size_t target_count(const cc_call *request)
{
    const cc_method *method = cc_method_of(request);
    size_t count = is_batch(method) ? SIZE_MAX : 1;
    for (int i = 0; is_batch(method) && i < method->parameter_count; i++) {
        if (method->parameters[i].names_target && cc_value_count(request, i) < count)
            count = cc_value_count(request, i);
    }
    return count;
}

static uint64_t target_at(const cc_call *request, size_t place)
{
    /* A sampler's next attempt need not be for the same thread, which may have ended. */
    if (request->activity == CC_API_Info_DoStackSnapshot)
        return cc_mix(1, cc_is_another_thread(request->arguments[0]));
    const cc_method *method = cc_method_of(request);
    uint64_t key = 1;
    for (int i = 0; i < method->parameter_count; i++) {
        const cc_parameter *each = &method->parameters[i];
        uintptr_t value = each->is_pointer ? 0 : request->arguments[i];
        if (each->names_target && is_batch(method))
            memcpy(&value, (const char *)request->arguments[i] + place * each->stride,
                   each->stride);
        if (each->names_target)
            key = cc_mix(key, value);
    }
    return key;
}

/* The callback in progress; outside any, the thread. */
static uint64_t this_occasion(void)
{
    const cc_call *callback = cc_current_callback();
    return cc_mix((uintptr_t)cc_this_thread(), callback ? callback->started : 0);
}

/* Any mask can be set later for reasons of its own. It stands in for the refused one only if it
 * follows at once, or makes a part of the same change. */
static bool is_same_endeavour(const attempts *earlier, const cc_call *success)
{
    if (earlier->amends == CC_AMENDS_WITHDRAW && earlier->site != success->site)
        return false;
    return earlier->goal != CC_API_Info_SetEventMask || earlier->occasion == this_occasion() ||
           (earlier->changed & ~(cc_mask_asked_for(success) ^ earlier->wanted));
}

static void settle(attempts *earlier)
{
    if (earlier->missed > 0)
        return;
    if (earlier->amends == CC_AMENDS_OVERCOME)
        cc_overcome(earlier->finding, earlier->repeats);
    for (uint64_t i = 0; earlier->amends == CC_AMENDS_WITHDRAW && i < earlier->repeats; i++)
        cc_withdraw(earlier->finding);
    earlier->repeats = 0;
}

static attempts *attempts_of(const cc_call *request, cc_finding_number finding, cc_amends amends)
{
    attempts *found = newest;
    while (found && found->finding != finding)
        found = found->next;
    if (!found && (found = malloc(sizeof *found))) {
        *found =
            (attempts){finding, amends, cc_method_of(request)->goal, request->site, .next = newest};
        newest = found;
    }
    return found;
}

/* A target that was reached once stays so. Otherwise a profiler that falls back every time would
 * fail whenever the process ended between its two attempts. */
static void miss(attempts *all, uint64_t target)
{
    if (cc_map_get(&all->targets, target))
        return;
    if (all->target_count++ < MOST_TARGETS)
        cc_map_put(&all->targets, target, MISSED);
    all->missed++;
    missed_by_goal[all->goal]++;
}

void cc_await_success(const cc_call *request, cc_finding_number finding, cc_amends amends)
{
    size_t count = target_count(request);
    if (finding == 0 || count == 0)
        return;
    uint64_t first = target_at(request, 0); /* it may ask the runtime, so not under the lock */
    cc_lock_take(&attempts_lock);
    attempts *all = attempts_of(request, finding, amends);
    if (all) {
        for (size_t i = 0; i < count; i++)
            miss(all, i == 0 ? first : target_at(request, i));
        all->occasion = this_occasion();
        all->wanted = cc_mask_asked_for(request);
        all->changed = all->wanted ^ cc_subject_mask();
        all->repeats++;
        settle(all);
    }
    cc_lock_drop(&attempts_lock);
}

static void reach(const cc_call *success, uint64_t target)
{
    cc_lock_take(&attempts_lock);
    for (attempts *each = newest; each; each = each->next) {
        if (each->goal != cc_method_of(success)->goal ||
            cc_map_get(&each->targets, target) != MISSED || !is_same_endeavour(each, success))
            continue;
        cc_map_put(&each->targets, target, REACHED);
        each->missed--;
        missed_by_goal[each->goal]--;
        settle(each);
    }
    cc_lock_drop(&attempts_lock);
}

/* A call that got as far as these results was let in. */
static bool got_through(HRESULT result)
{
    return SUCCEEDED(result) || result == E_INSUFFICIENT_BUFFER ||
           result == CORPROF_E_STACKSNAPSHOT_ABORTED;
}

static void reach_all(const cc_call *request)
{
    if (missed_by_goal[cc_method_of(request)->goal] == 0)
        return;
    for (size_t i = 0; i < target_count(request); i++)
        reach(request, target_at(request, i));
}

static void note_result(cc_call *request)
{
    if (got_through(cc_result_of(request)))
        reach_all(request);
}

static bool can_be_overcome(cc_activity activity)
{
    return cc_is_info_method(activity) || cc_methods[activity].is_action;
}

static void forget(void)
{
    cc_lock_take(&attempts_lock);
    while (newest) {
        attempts *each = newest;
        newest = each->next;
        missed_by_goal[each->goal] = 0;
        cc_map_free(&each->targets);
        free(each);
    }
    cc_lock_drop(&attempts_lock);
}

static const cc_observer observers[] = {
    {CC_CHECK_RESULT, note_result, CC_WHERE(can_be_overcome)},
    {0},
};
/* An attempt that an injector failed might have succeeded. */
CC_REGISTER_PART(forget, .observers = observers, .request_intercepted = reach_all)
