#include "layer/watch/leak/soak.h"

#include <stdio.h>
#include <string.h>

#include "layer/core/report.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/state/mask.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/findings.h"
#include "layer/watch/leak/threads.h"
#include "log/events.h"

enum {
    WARM_UP_CALLS = 2,
    /* A slow subject that does not grow is let off after this. */
    FEWEST_EVENTS = 128,
    USUAL_MILLISECONDS = 1000,
    /* A buffer that is flushed by the clock has this long, from the soak's start, to show it. */
    FLUSH_MILLISECONDS = 2200,
    WORKERS_FLUSH_MILLISECONDS = 5500,
    REST_MILLISECONDS = 200,
    WORKERS_REST_MILLISECONDS = 1200,
};

static atomic_bool has_begun;
static struct {
    char thing[64];
    uint32_t least, bound, most_milliseconds;
    uint64_t began_ns, took_milliseconds;
    unsigned calls;
    uint32_t base, next_sample; /* in deaths; the latter counts from the former */
    bool has_rested;
    cc_ledger ledger;
    cc_ledger rest; /* while the app did nothing */
    uint64_t rest_milliseconds;
} soak;

bool cc_has_soak_begun(void)
{
    return has_begun;
}

static uint64_t milliseconds(void)
{
    return (cc_nanoseconds() - soak.began_ns) / 1000000;
}

void corcheck_soak_begin(const char *thing, uint32_t least, uint32_t bound,
                         uint32_t most_milliseconds)
{
    has_begun = true;
    cc_ledger_free(&soak.ledger);
    cc_ledger_free(&soak.rest);
    memset(&soak, 0, sizeof soak);
    (void)snprintf(soak.thing, sizeof soak.thing, "%s", thing);
    soak.least = least;
    soak.bound = bound;
    soak.most_milliseconds = most_milliseconds;
    soak.began_ns = cc_nanoseconds();
}

/* Gives the subject's threads time to catch up, and then sees what changes with no events. */
static void rest(bool floods)
{
    bool has_workers = cc_subject_runs_threads();
    uint64_t flush = floods ? 0 : has_workers ? WORKERS_FLUSH_MILLISECONDS : FLUSH_MILLISECONDS;
    uint64_t length = has_workers ? WORKERS_REST_MILLISECONDS : REST_MILLISECONDS;
    soak.took_milliseconds = milliseconds();
    flush = flush < soak.most_milliseconds ? flush : soak.most_milliseconds;
    length = length < soak.most_milliseconds / 8 ? length : soak.most_milliseconds / 8;
    if (soak.took_milliseconds + length < flush)
        length = flush - soak.took_milliseconds;
    soak.rest_milliseconds = length / 2;
    for (uint32_t half = 0; half < 2; half++) {
        cc_sleep_milliseconds((unsigned)soak.rest_milliseconds);
        cc_ledger_sample(&soak.rest, half);
    }
    soak.has_rested = true;
}

/* What grew at rest follows time, as samples do, and what shrank is a backlog. */
static void excuse_restless(void)
{
    bool follows_time = false;
    CC_EACH_ACCOUNT(each, &soak.ledger) {
        const cc_account *at_rest = cc_account_like(&soak.rest, each);
        if (each->trend < CC_SUSPECT || !at_rest)
            continue;
        int64_t change = cc_gain_of(&soak.rest, at_rest), gain = cc_gain_of(&soak.ledger, each);
        bool grew = change > 0 && (double)change * (double)soak.took_milliseconds * 8 >
                                      (double)gain * (double)soak.rest_milliseconds;
        if (grew || change < -gain / 256)
            each->trend = CC_LEVEL;
        follows_time |= grew;
    }
    if (follows_time)
        cc_say_unwatched("leak", "growth that went on while the app was idle", 0);
}

static void conclude(uint32_t events)
{
    cc_visit visit;
    if (!cc_work_begin(&visit))
        return;
    bool undecided = cc_ledger_judge(&soak.ledger, cc_trend_of, soak.bound) & 1U << CC_UNDECIDED;
    bool reports = cc_ledger_judge(&soak.ledger, cc_final_trend_of, soak.bound) >= 1U << CC_SUSPECT;
    bool was_cut_short = events < cc_most_events(soak.bound) && !reports;
    if (was_cut_short && (undecided || events < FEWEST_EVENTS))
        cc_say_unwatched("leak", "slow growth, as a soak had too little time; raise --timeout", 0);
    excuse_restless();
    cc_report_leaks(
        &soak.ledger,
        (cc_leak_wording){soak.thing,
                          .doubt =
                              events < soak.bound + soak.bound / 8
                                  ? "the time ran out before a large cache would have filled; "
                                    "a higher --timeout will tell"
                                  : "a large cache that takes few of them might not be full yet"});
    cc_log_Soaked(soak.thing);
    cc_work_end(visit);
}

static bool has_done_enough(uint32_t events)
{
    bool is_idle = cc_subject_mask() == 0 && !cc_subject_runs_threads();
    bool is_slow = milliseconds() > (uint64_t)USUAL_MILLISECONDS * cc_layer_settings.slowdown;
    return events >= soak.least || (events >= FEWEST_EVENTS && (is_idle || is_slow));
}

/* A subject may be too slow for the time that is left to decide anything. */
static bool could_report(uint32_t events)
{
    double reachable = (double)events * soak.most_milliseconds / (double)(milliseconds() + 1);
    CC_EACH_ACCOUNT(each, &soak.ledger) {
        cc_course course = cc_course_of(&soak.ledger, each);
        if (each->trend == CC_SUSPECT ||
            (each->trend == CC_UNDECIDED && cc_could_be_reported(&course, soak.bound, reachable)))
            return true;
    }
    return false;
}

static bool judge_round(uint32_t events, bool is_late)
{
    cc_ledger_sample(&soak.ledger, events);
    soak.next_sample = cc_next_sample(events, soak.bound);
    bool floods = cc_ledger_judge(&soak.ledger, cc_trend_of, soak.bound) & 1U << CC_FLOODS;
    bool is_open = !has_done_enough(events) || could_report(events);
    if (!soak.has_rested) {
        if (is_open && !floods && !is_late && events < cc_most_events(soak.bound))
            return true;
        /* One more round follows the rest, as a buffer may be flushed only by the next event. */
        if (cc_ledger_judge(&soak.ledger, cc_final_trend_of, soak.bound) >= 1U << CC_SUSPECT) {
            rest(floods);
            return true;
        }
    }
    conclude(events);
    return false;
}

BOOL corcheck_soak_goes_on(uint32_t dead)
{
    /* The first round shows which events the subject gets. The others would flood the trace. */
    cc_layer_settings.log = false;
    bool is_late = milliseconds() >= soak.most_milliseconds;
    if (++soak.calls <= WARM_UP_CALLS)
        soak.base = dead;
    if (soak.calls < WARM_UP_CALLS && !is_late)
        return true;
    uint32_t events = dead - soak.base;
    if (!cc_is_watched(CC_WATCH_LEAK) || soak.bound == 0)
        return !is_late && !has_done_enough(events);
    if (events < soak.next_sample && !is_late && !soak.has_rested)
        return true;
    return judge_round(events, is_late);
}
