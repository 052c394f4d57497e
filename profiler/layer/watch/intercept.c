#include "layer/watch/intercept.h"

#include <stdlib.h>
#include <string.h>

#include "layer/core/part.h"
#include "layer/core/settings.h"
#include "os/environment.h"
#include "os/stacks/libraries.h"

typedef struct stop {
    cc_station station;
    cc_function *wrapper;
    void *next;         /* the wrapper's variable */
    struct stop *outer; /* the one that a call passes before it */
} stop;

const char *const cc_family_names[] = {"mem", "leak", "fd", "lock", "signal"};
_Static_assert(CC_LENGTH(cc_family_names) == CC_WATCH_FAMILIES, "one for each");

static cc_routes *routes;
static bool has_started, watched[CC_WATCH_FAMILIES];
static stop *innermost[CC_LIBC_COUNT];

/* From the inside out, since other threads are making calls meanwhile. */
static void link_stops(cc_libc_function function)
{
    cc_route *route = &routes->of[function];
    cc_function *first = route->real, *of_anyone = route->real;
    for (const stop *each = innermost[function]; each; each = each->outer) {
        atomic_store((cc_function * _Atomic *)each->next, first);
        first = each->wrapper;
        of_anyone = each->station >= CC_ANYONE_CHECK ? first : of_anyone;
    }
    route->of_anyone = of_anyone;
    route->of_subject = first == of_anyone ? NULL : first;
}

/* Parts start in no fixed order, so the first that asks does this. */
static void start_once(void)
{
    if (has_started)
        return;
    has_started = true;
    cc_libraries_start(cc_layer_settings.subject);
    routes = cc_find_routes();
    if (!routes)
        return;
    routes->is_subjects_call = cc_is_subjects_call;
    routes->found_late = link_stops;
    const char *asked = cc_variable("CORCHECK_WATCH");
    for (size_t i = 0; i < CC_WATCH_FAMILIES; i++)
        watched[i] = asked && strstr(asked, cc_family_names[i]);
}

bool cc_can_intercept(void)
{
    start_once();
    return routes;
}

bool cc_is_watched(cc_family family)
{
    start_once();
    return watched[family];
}

void cc_look_on(cc_onlooker *onlooker)
{
    routes->onlooker = onlooker;
}

cc_function *cc_real_function(cc_libc_function function)
{
    return routes->of[function].real;
}

void cc_intercept(cc_libc_function function, cc_station station, cc_function *wrapper, void *next)
{
    if (!cc_can_intercept())
        return;
    stop **place = &innermost[function];
    while (*place && (*place)->station > station)
        place = &(*place)->outer;
    stop *added = malloc(sizeof *added);
    /* With no memory this early, the app is about to die anyway. */
    if (!added)
        abort();
    *added = (stop){station, wrapper, next, *place};
    *place = added;
    link_stops(function);
}

void cc_widen_interception(cc_libc_function function)
{
    if (cc_can_intercept())
        routes->of[function].is_everywhere = true;
}

void cc_intercept_in_languages(cc_libc_function function)
{
    if (cc_can_intercept())
        routes->of[function].is_in_languages = true;
}
