/* A survey injects nothing. It counts the subject's call sites, each with the ways in which it
 * could have failed and with its callers, and has every injector count its openings. */
#include <inttypes.h>

#include "asm/junk.h"
#include "base/hash.h"
#include "base/map.h"
#include "layer/core/thread.h"
#include "layer/inject/callers.h"
#include "layer/inject/causes/history.h"
#include "layer/inject/causes/table.h"
#include "layer/inject/injector.h"
#include "layer/inject/sites.h"
#include "os/loader.h"
#include "os/stacks/libraries.h"

enum {
    MOST_FOR_A_METHOD = 3,
    /* The counters are shared. Past the first limit, a site's further chains of callers are noted
     * only if they differ early, so that one recursive parser cannot crowd out the rest. */
    MOST_CHAINS_OF_A_SITE = 128,
    EARLY = 6,
    MOST_CHAINS = 1500,
};

static cc_lock noting = CC_LOCK_INITIALIZER;
static cc_map known; /* hashes of what has been noted; a site's has the number of its chains */
static atomic_uint chains_noted;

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

static void count_opening(const char *kind, const char *detail, const char *library)
{
    cc_inject_count(cc_inject_counter((cc_counter_meaning){
        .counts = CC_COUNTS_OPENING,
        .name = cc_text_of(kind),
        .detail = cc_text_of(detail),
        .place = cc_text_of(library),
    }));
}

/* "METHOD RESULT OFFSET whole|cut CALLERS". No `callers` means that there was no room for some. */
static void note_chain(const cc_failure *failure, uintptr_t site, const cc_callers *callers)
{
    cc_place place;
    if (!cc_locate(site, &place))
        return;
    cc_buffer text = {0};
    cc_buffer_printf(&text, "%s %s %" PRIxPTR " %s ", cc_activity_name(failure->activity),
                     failure->name, site - place.base,
                     callers && !callers->is_cut ? "whole" : "cut");
    if (callers)
        cc_callers_print(&text, callers, site);
    for (size_t i = 0; callers && i < callers->count; i++)
        count_opening("library", NULL, cc_libraries[cc_frame_library(callers->frames[i])].path);
    count_opening("failure", cc_buffer_text(&text), place.library);
    cc_buffer_free(&text);
}

static void count_callers(const cc_call *request, unsigned way, const cc_callers *callers)
{
    const cc_failure *failure = by_method[request->activity][way];
    uintptr_t site = cc_site_of(request);
    uint64_t of_site = cc_mix(cc_mix(0, site), (uintptr_t)failure), when_full = cc_mix(of_site, 0);
    uint64_t whole = cc_mix(of_site, cc_callers_hash(callers, CC_MOST_CALLERS));
    if (cc_map_get(&known, whole))
        return;
    uint64_t early = cc_mix(when_full, cc_callers_hash(callers, EARLY));
    bool has_room =
        chains_noted < MOST_CHAINS &&
        (!cc_map_get(&known, early) || cc_map_get(&known, of_site) < MOST_CHAINS_OF_A_SITE);
    if ((!has_room && cc_map_get(&known, when_full)) || !cc_failure_fits(failure, request))
        return;
    cc_lock_take(&noting);
    if (has_room) {
        chains_noted++;
        cc_map_put(&known, of_site, cc_map_get(&known, of_site) + 1);
        cc_map_put(&known, early, true);
    }
    cc_map_put(&known, has_room ? whole : when_full, true);
    cc_lock_drop(&noting);
    note_chain(failure, site, has_room ? callers : NULL);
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
    cc_callers callers;
    for (; by_method[call->activity][way]; way++) {
        if (!count_site(call, way))
            continue;
        if (!can_fail)
            cc_callers_of(call, &callers);
        can_fail = true;
        count_callers(call, way, &callers);
    }
    if (!can_fail)
        count_site(call, way);
}

/* A survey must behave like a run without injection, so it keeps a hook's vector registers. */
static void at(cc_point point, cc_call *call)
{
    cc_call_keeping_vectors(note_sighting, &(sighting){point, call});
}

CC_REGISTER_INJECTOR("survey", start, .at = at)
