/* What each attachment leaves behind. No cache outlasts its library, so a few attaches tell. */
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/findings.h"
#include "log/events.h"

enum {
    RISES = 3,
    /* Attaches are few, so less than this for each does no harm. */
    MUCH_MEMORY = 1 << 20
};

static const char thing[] = "attach and detach";

static cc_ledger ledger;
static cc_buffer standing;
static uint32_t detaches;

static cc_trend trend_of(const cc_account *account, bool still_mapped)
{
    const int64_t *last = &account->amounts[ledger.samples - 1];
    int64_t least = INT64_MAX, most = 0;
    for (const int64_t *each = last; each > last - RISES; each--) {
        int64_t rise = each[0] - each[-1];
        least = rise < least ? rise : least;
        most = rise > most ? rise : most;
    }
    /* A library that stays may have caches, but those would not gain the same each time. */
    if (least <= 0 || (still_mapped && least != most))
        return CC_LEVEL;
    return cc_has_size(account->resource) && least < MUCH_MEMORY ? CC_SUSPECT : CC_LEAKS;
}

static void judge(bool still_mapped)
{
    if (!cc_is_watched(CC_WATCH_LEAK) || ledger.samples == CC_MOST_SAMPLES)
        return;
    cc_ledger_sample(&ledger, ++detaches);
    if (ledger.samples <= RISES)
        return;
    CC_EACH_ACCOUNT(each, &ledger)
        each->trend = trend_of(each, still_mapped);
    cc_report_leaks(
        &ledger, (cc_leak_wording){thing, "that is little, unless attaches are many", &standing});
    if (ledger.samples == RISES + 1)
        cc_log_Soaked(thing);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .detach_finished = judge)
