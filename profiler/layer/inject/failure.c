/* Fails the requests from one call site, in one of the ways that a survey found for it. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#include "layer/inject/failure_table.h"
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
    char site[LONGEST_SITE]; /* "library+0xoffset", or "*" for any */
    uint64_t first, last;    /* of the calls there that can fail, counted from 1 */
    _Atomic uint64_t calls;
} plan;

static bool start(void)
{
    for (const cc_failure *each = cc_failures; each->name; each++) {
        if (strcmp(cc_activity_name(each->activity), cc_plan_text("api")) == 0 &&
            strcmp(each->name, cc_plan_text("result")) == 0)
            plan.failure = each;
    }
    (void)snprintf(plan.site, sizeof plan.site, "%s", cc_plan_text("site"));
    plan.first = plan.last = cc_plan_number("call");
    if (plan.failure && strcmp(cc_plan_text("call"), "all") == 0)
        plan.last = plan.failure->passing ? PASSING_CALLS : UINT64_MAX;
    return plan.failure && plan.last > 0;
}

static bool is_planned_site(const cc_call *request)
{
    if (strcmp(plan.site, "*") == 0)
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

static bool is_due(const cc_call *request)
{
    if (!cc_failure_fits(plan.failure, request) || !is_planned_site(request))
        return false;
    uint64_t number = ++plan.calls;
    return number >= plan.first && number <= plan.last;
}

static void at(cc_point point, cc_call *call)
{
    if (call->activity != plan.failure->activity)
        return;
    bool fired = false;
    if (point == CC_REQUEST_CHECKED && is_due(call)) {
        cc_failure_begin(plan.failure, call);
        call->is_to_fail = true;
        fired = call->withheld;
    } else if (point == CC_REQUEST_RETURNED && call->is_to_fail) {
        fired = cc_failure_finish(plan.failure, call);
        /* The turn passes to the next call. */
        plan.calls -= !fired;
    }
    if (fired)
        cc_inject_fired("%s", plan.failure->name);
}

CC_REGISTER_INJECTOR("failure", start, .at = at)
