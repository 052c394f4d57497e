/* The failure sweep. One run learns the subject's call sites, and each later run fails one of them.
 *
 * A site is a method, and the library and offset that call it, so it is the same on every thread
 * and in every process. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#include "asm/junk.h"
#include "base/map.h"
#include "layer/core/thread.h"
#include "layer/inject/failure_table.h"
#include "layer/inject/injector.h"
#include "layer/inject/openings.h"
#include "log/scope.h"
#include "os/loader.h"

enum {
    MOST_FOR_A_METHOD = 3,
    PASSING_CALLS = 20, /* how long a cause that does not last is kept up */
    LONGEST_SITE = 512,
    ELSEWHERE = 1,
    HERE,
};

static cc_lock sites_lock = CC_LOCK_INITIALIZER;
static cc_map sites; /* what each injector has worked out about a site, by key_of */
static const cc_failure *by_method[CC_METHOD_COUNT][MOST_FOR_A_METHOD + 1];

static struct {
    const cc_failure *failure;
    char site[LONGEST_SITE]; /* "library+0xoffset", or "*" for any */
    uint64_t first, last;    /* of the calls there that can fail, counted from 1 */
    _Atomic uint64_t calls;
} plan;

static void index_table(void)
{
    for (const cc_failure *each = cc_failures; each->name; each++) {
        const cc_failure **slot = by_method[each->activity];
        while (*slot)
            slot++;
        *slot = each;
    }
}

/* Addresses have 47 bits. */
static uint64_t key_of(uintptr_t site, cc_activity activity, unsigned way)
{
    return (uint64_t)site << 16 | (activity * (MOST_FOR_A_METHOD + 1) + way);
}

static void remember(uint64_t key, uint64_t value)
{
    cc_lock_take(&sites_lock);
    cc_map_put(&sites, key, value);
    cc_lock_drop(&sites_lock);
}

static bool is_tail_call(uintptr_t return_address)
{
    uint64_t key = (uint64_t)return_address << 16 | UINT16_MAX;
    uint64_t known = cc_map_get(&sites, key);
    if (!known) {
        cc_place place;
        cc_place layer;
        bool ours = cc_locate(return_address, &place) &&
                    cc_locate((uintptr_t)is_tail_call, &layer) && place.base == layer.base;
        known = ours ? HERE : ELSEWHERE;
        remember(key, known);
    }
    return known == HERE;
}

/* An address inside the call instruction. A tail call leaves none, so its function stands for it.
 */
static uintptr_t site_of(const cc_call *request)
{
    if (!is_tail_call(request->site))
        return request->site - 1;
    const cc_call *callback = cc_current_callback();
    return callback ? callback->site : 0;
}

static cc_counter *site_counter(uintptr_t site, cc_activity activity, const cc_failure *failure)
{
    cc_place place;
    if (!cc_locate(site, &place))
        return cc_inject_counter((cc_counter_meaning){.counts = CC_COUNTS_CALLS_IN_NO_LIBRARY});
    return cc_inject_counter((cc_counter_meaning){
        .counts = CC_COUNTS_SITE,
        .name = cc_text_of(cc_activity_name(activity)),
        .detail = cc_text_of(failure ? failure->name : NULL),
        .place = cc_text_of(place.library),
        .offset = site - place.base,
    });
}

static void count_site(const cc_call *request, unsigned way)
{
    uintptr_t site = site_of(request);
    uint64_t key = key_of(site, request->activity, way);
    cc_counter *counter = (cc_counter *)(uintptr_t)cc_map_get(&sites, key);
    if (!counter) {
        counter = site_counter(site, request->activity, by_method[request->activity][way]);
        remember(key, (uintptr_t)counter);
    }
    cc_inject_count(counter);
}

static bool start_survey(void)
{
    index_table();
    return true;
}

typedef struct sighting {
    cc_point point;
    cc_call *call;
} sighting;

static void note_sighting(void *seen)
{
    cc_point point = ((sighting *)seen)->point;
    cc_call *call = ((sighting *)seen)->call;
    cc_note_openings(point, call);
    if (point != CC_REQUEST_CHECKED || cc_is_reference_call(call))
        return;
    const cc_failure *const *ways = by_method[call->activity];
    unsigned way = 0;
    bool can_fail = false;
    for (; ways[way]; way++) {
        if (cc_failure_fits(ways[way], call)) {
            count_site(call, way);
            can_fail = true;
        }
    }
    if (!can_fail)
        count_site(call, way); /* the null that ends the list */
}

/* A survey counts as a natural run, so it must not itself put junk in a hook's registers. */
static void survey_at(cc_point point, cc_call *call)
{
    cc_call_keeping_vectors(note_sighting, &(sighting){point, call});
}

static cc_injector survey = {"survey", start_survey, survey_at, NULL};
CC_REGISTER_INJECTOR(survey)

static bool start_failing(void)
{
    index_table();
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
    uintptr_t site = site_of(request);
    uint64_t key = key_of(site, request->activity, 0);
    uint64_t known = cc_map_get(&sites, key);
    if (known)
        return known == HERE;
    cc_place place;
    char name[LONGEST_SITE] = "";
    if (cc_locate(site, &place))
        (void)snprintf(name, sizeof name, "%s+0x%" PRIxPTR, cc_file_name(place.library),
                       site - place.base);
    known = strcmp(name, plan.site) == 0 ? HERE : ELSEWHERE;
    remember(key, known);
    return known == HERE;
}

static bool is_due(const cc_call *request)
{
    if (!cc_failure_fits(plan.failure, request) || !is_planned_site(request))
        return false;
    uint64_t number = ++plan.calls;
    return number >= plan.first && number <= plan.last;
}

static void fail_at(cc_point point, cc_call *call)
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

static cc_injector failure = {"failure", start_failing, fail_at, NULL};
CC_REGISTER_INJECTOR(failure)
