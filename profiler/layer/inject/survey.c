/* A survey injects nothing. It counts the subject's call sites, each with the ways in which it
 * could have failed, and has every injector count its openings. */
#include "asm/junk.h"
#include "layer/inject/causes/history.h"
#include "layer/inject/causes/table.h"
#include "layer/inject/injector.h"
#include "layer/inject/sites.h"
#include "os/loader.h"

enum {
    MOST_FOR_A_METHOD = 3
};

/* Each method's ways to fail, and then null. */
static const cc_failure *by_method[CC_METHOD_COUNT][MOST_FOR_A_METHOD + 1];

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

/* A way is counted once it has fitted at the site, since some conditions are costly. The null that
 * ends the list stands for no failure. */
static bool count_site(const cc_call *request, unsigned way)
{
    const cc_failure *failure = by_method[request->activity][way];
    uintptr_t site = cc_site_of(request);
    unsigned topic = request->activity * (MOST_FOR_A_METHOD + 1) + way;
    cc_counter *counter = (cc_counter *)(uintptr_t)cc_site_recall(site, topic);
    if (!counter) {
        if (failure && !cc_failure_fits(failure, request))
            return false;
        counter = site_counter(site, request->activity, failure);
        cc_site_remember(site, topic, (uintptr_t)counter);
    }
    cc_inject_count(counter);
    return true;
}

static bool start(void)
{
    for (const cc_failure *each = cc_failures; each->name; each++) {
        if (strcmp(each->kind, "failure") != 0)
            continue;
        unsigned way = 0;
        while (by_method[each->activity][way])
            way++;
        if (way == MOST_FOR_A_METHOD)
            return false;
        by_method[each->activity][way] = each;
    }
    for (const cc_injector *each = cc_injectors; each; each = each->next) {
        if (each->start_survey)
            each->start_survey();
    }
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
    for (const cc_injector *each = cc_injectors; each; each = each->next) {
        if (each->note_opening)
            each->note_opening(point, call);
    }
    cc_history_note(point, call);
    if (point != CC_REQUEST_CHECKED || cc_is_reference_call(call))
        return;
    unsigned way = 0;
    bool can_fail = false;
    for (; by_method[call->activity][way]; way++)
        can_fail |= count_site(call, way);
    if (!can_fail)
        count_site(call, way);
}

/* A survey must behave like a run without injection, so it keeps a hook's vector registers. */
static void at(cc_point point, cc_call *call)
{
    cc_call_keeping_vectors(note_sighting, &(sighting){point, call});
}

CC_REGISTER_INJECTOR("survey", start, .at = at)
