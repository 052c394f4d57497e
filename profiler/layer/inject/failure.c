/* Fails the requests from one call site, in one of the ways that a survey found for it. A plan
 * with `callers` is only for the requests that come through those. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/pattern.h"
#include "layer/core/thread.h"
#include "layer/inject/callers.h"
#include "layer/inject/causes/history.h"
#include "layer/inject/causes/table.h"
#include "layer/inject/injector.h"
#include "layer/inject/sites.h"
#include "log/scope.h"
#include "os/loader.h"

enum {
    PASSING_CALLS = 20, /* how long a cause that does not last is kept up */
    LONGEST_SITE = 512,
    ELSEWHERE = 1,
    HERE,
};

static struct {
    const cc_failure *failure;
    char site[LONGEST_SITE]; /* "library+0xoffset", or "*" for a test's, which is any */
    cc_buffer callers;       /* empty for any */
    uint64_t first, last;    /* of the calls there that can fail, counted from 1 */
    _Atomic uint64_t calls;
} plan;

/* Of the stack walk that is to be broken off, on this thread. */
static CC_THREAD_LOCAL struct {
    bool has_managed_frame, is_broken;
} walk;

static bool is_from_test(void)
{
    return strcmp(plan.site, "*") == 0;
}

static const cc_failure *find_planned(void)
{
    cc_activity method = 0;
    while (method < CC_METHOD_COUNT && strcmp(cc_activity_name(method), cc_plan_text("api")) != 0)
        method++;
    const char *result = cc_plan_text("result");
    const cc_failure *asked = is_from_test() ? cc_find_failure("request", method, result) : NULL;
    return asked ? asked : cc_find_failure("failure", method, result);
}

static bool start(void)
{
    (void)snprintf(plan.site, sizeof plan.site, "%s", cc_plan_text("site"));
    cc_buffer_puts(&plan.callers, cc_plan_text("callers"));
    plan.failure = find_planned();
    plan.first = plan.last = cc_plan_number("call");
    if (plan.failure && strcmp(cc_plan_text("call"), "all") == 0)
        plan.last = plan.failure->passing ? PASSING_CALLS : UINT64_MAX;
    return plan.failure && plan.last > 0;
}

static bool is_planned_site(const cc_call *request)
{
    if (is_from_test())
        return true;
    uintptr_t site = cc_site_of(request);
    uint64_t known = cc_site_recall(site, request->activity);
    if (known)
        return known == HERE;
    cc_place place;
    char name[LONGEST_SITE] = "";
    if (cc_locate(site, &place))
        (void)snprintf(name, sizeof name, "%s+0x%" PRIxPTR, cc_file_name(place.library),
                       site - place.base);
    known = strcmp(name, plan.site) == 0 ? HERE : ELSEWHERE;
    cc_site_remember(site, request->activity, known);
    return known == HERE;
}

static bool has_planned_callers(const cc_call *request)
{
    if (plan.callers.size == 0)
        return true;
    cc_callers callers;
    cc_callers_of(request, &callers);
    char storage[LONGEST_SITE];
    cc_buffer text = cc_buffer_over(storage, sizeof storage);
    cc_callers_print(&text, &callers, cc_site_of(request));
    bool are_planned = strcmp(cc_buffer_text(&text), cc_buffer_text(&plan.callers)) == 0;
    cc_buffer_free(&text);
    return are_planned;
}

/* Memory cannot stay short for one call while the app goes on, so a caller that keeps trying gets
 * through in the end. */
static bool has_tried_long_enough(const cc_call *request)
{
    static CC_THREAD_LOCAL uint64_t latest, tries;
    uint64_t hash = cc_hash(CC_HASH_START ^ (uintptr_t)request->target, request->arguments,
                            sizeof request->arguments);
    tries = hash == latest ? tries + 1 : 1;
    latest = hash;
    return tries > PASSING_CALLS && !is_from_test();
}

static bool is_due(const cc_call *request)
{
    if (!is_planned_site(request) || !has_planned_callers(request) ||
        has_tried_long_enough(request))
        return false;
    bool fits = cc_failure_fits(plan.failure, request);
    if (!fits)
        cc_count_ruled_out();
    uint64_t number = fits ? ++plan.calls : 0;
    return number >= plan.first && number <= plan.last;
}

/* The frames up to the first managed one are delivered. The next is withheld, and ends the walk. */
static void break_walk_off(cc_call *frame)
{
    const cc_call *request = cc_this_thread()->innermost;
    if (!request || !request->is_to_fail)
        return;
    walk.is_broken = walk.has_managed_frame;
    walk.has_managed_frame |= frame->arguments[0] != 0;
    if (walk.is_broken)
        cc_withhold(frame, S_FALSE);
}

static bool finish(cc_call *request)
{
    if (!plan.failure->partway)
        return cc_failure_finish(plan.failure, request);
    bool was_broken = walk.is_broken;
    walk.has_managed_frame = walk.is_broken = false;
    if (was_broken)
        request->result = plan.failure->result;
    return was_broken;
}

static void strike(cc_point point, cc_call *request)
{
    bool fired = false;
    if (point == CC_REQUEST_CHECKED && is_due(request)) {
        cc_failure_begin(plan.failure, request);
        fired = request->withheld;
        request->is_to_fail = !fired;
    } else if (point == CC_REQUEST_LEAVES && request->is_to_fail) {
        fired = finish(request);
        /* The turn passes to the next call. */
        plan.calls -= !fired;
    }
    if (fired)
        cc_inject_fired("%s", plan.failure->name);
}

static void at(cc_point point, cc_call *call)
{
    if (call->activity == plan.failure->activity)
        strike(point, call);
    else if (point == CC_CALLBACK_ARRIVES && call->activity == CC_ON_StackSnapshotCallback)
        break_walk_off(call);
    cc_history_note(point, call);
}

CC_REGISTER_INJECTOR("failure", start, .at = at)
