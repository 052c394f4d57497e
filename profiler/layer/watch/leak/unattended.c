/* Leaks in an app that is no soak. Nothing holds its other work still, so growth is only a warning,
 * which is withdrawn if the growth ends. */
#include "layer/core/part.h"
#include "layer/state/id_table.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/findings.h"
#include "layer/watch/leak/soak.h"

enum {
    WARM_UP = 64,
    BOUND = 8192,
    /* The subject may keep this many blocks of one stack for each ID that lives. */
    BLOCKS_PER_ID = 8
};

typedef struct cycle {
    cc_activity death;
    const char *thing;
    _Atomic uint32_t deaths, next_sample;
    uint32_t base;
    size_t live_ids; /* at the base */
    cc_ledger ledger;
    cc_buffer standing;
} cycle;

static cycle cycles[] = {
    {CC_ON_ThreadDestroyed, .thing = "thread that ended"},
    {CC_ON_ModuleUnloadFinished, .thing = "module that was unloaded"},
    {CC_ON_DynamicMethodUnloaded, .thing = "dynamic method that was collected"},
};
static atomic_flag is_sampling = ATOMIC_FLAG_INIT;

static void judge(cycle *watched)
{
    int64_t born = (int64_t)cc_live_id_count() - (int64_t)watched->live_ids;
    int64_t events = watched->ledger.events[watched->ledger.samples - 1];
    bool has_verdict = cc_ledger_judge(&watched->ledger, cc_trend_of, BOUND) >= 1U << CC_SUSPECT;
    CC_EACH_ACCOUNT(each, &watched->ledger) {
        int64_t blocks = each->last_blocks - each->first_blocks;
        bool follows_living = born * BLOCKS_PER_ID > (blocks > 0 ? blocks : events);
        each->trend = each->trend >= CC_LEAKS && !follows_living ? CC_SUSPECT : CC_LEVEL;
    }
    if (has_verdict || events > BOUND || watched->standing.size > 0)
        cc_report_leaks(&watched->ledger,
                        (cc_leak_wording){watched->thing,
                                          "the growth may follow other work that the app did",
                                          &watched->standing});
}

static void sample(cycle *watched, uint32_t deaths)
{
    /* What has been found by then stands for good. */
    if (deaths - watched->base > cc_most_events(BOUND)) {
        cc_ledger_free(&watched->ledger);
        cc_buffer_free(&watched->standing);
    }
    if (watched->ledger.samples == 0) {
        watched->base = deaths;
        watched->live_ids = cc_live_id_count();
    }
    uint32_t events = deaths - watched->base;
    cc_ledger_sample(&watched->ledger, events);
    watched->next_sample = watched->base + cc_next_sample(events, BOUND) + WARM_UP;
    judge(watched);
}

static void note_death(cc_call *callback)
{
    cycle *watched = cycles;
    while (watched->death != callback->activity)
        watched++;
    uint32_t deaths = ++watched->deaths;
    if (deaths < WARM_UP || cc_has_soak_begun() || !cc_is_watched(CC_WATCH_LEAK) ||
        deaths < watched->next_sample || atomic_flag_test_and_set(&is_sampling))
        return;
    if (deaths >= watched->next_sample)
        sample(watched, deaths);
    atomic_flag_clear(&is_sampling);
}

static const cc_observer observers[] = {
    {CC_CONCLUDE, note_death,
     CC_ONLY(CC_ON_ThreadDestroyed, CC_ON_ModuleUnloadFinished, CC_ON_DynamicMethodUnloaded)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
