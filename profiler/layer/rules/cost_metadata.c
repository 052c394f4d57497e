/* The cost rule about modules that are opened for writing and never written to. */
#include "base/map.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"

enum {
    TOLERATED = 4
};

/* Which module an emitter belongs to is not known, so only the two counts are compared. */
static cc_map opened, written;
static atomic_size_t opened_count, written_count;
static cc_lock counting = CC_LOCK_INITIALIZER;
static atomic_bool any_opened;
static cc_origin last_opening;

static void count_once(cc_map *seen, uintptr_t key, atomic_size_t *count, const cc_call *opening)
{
    if (key == 0 || cc_map_get(seen, key))
        return;
    cc_origin origin = opening ? cc_origin_of(opening) : (cc_origin){0};
    cc_lock_take(&counting);
    *count += !cc_map_get(seen, key) && cc_map_put(seen, key, 1);
    last_opening = opening ? origin : last_opening;
    cc_lock_drop(&counting);
}

static bool is_emit(cc_activity activity)
{
    return cc_methods[activity].interface == CC_WRAPPED_EMIT ||
           cc_methods[activity].interface == CC_WRAPPED_ASSEMBLY_EMIT;
}

static void note_opened(cc_call *request)
{
    if (cc_result_of(request) != S_OK)
        return;
    any_opened = true;
    if (request->arguments[1] & CC_OPEN_FOR_WRITE)
        count_once(&opened, request->arguments[0], &opened_count, request);
}

static void note_written(cc_call *request)
{
    if (opened_count > 0)
        count_once(&written, (uintptr_t)request->target, &written_count, NULL);
}

static void check_needless_writes(cc_call *last_callback)
{
    (void)last_callback;
    if (!any_opened)
        return;
    cc_checked(CC_RULE_cost_needless_write);
    cc_lock_take(&counting);
    size_t all = opened_count, used = written_count;
    cc_finding finding = {CC_RULE_cost_needless_write, .origin = last_opening};
    cc_lock_drop(&counting);
    if (all > used + TOLERATED)
        cc_report(
            finding,
            "the metadata of %zu modules was opened for writing, but at most %zu were written to",
            all, used);
}

static void forget(void)
{
    opened_count = written_count = 0;
    any_opened = false;
    last_opening = (cc_origin){0};
    cc_map_free(&opened);
    cc_map_free(&written);
}

static const cc_observer observers[] = {
    {CC_FORWARD, note_written, CC_WHERE(is_emit)},
    {CC_CHECK_RESULT, note_opened, CC_ONLY(CC_API_Info_GetModuleMetaData)},
    {CC_CONCLUDE, check_needless_writes, CC_ONLY(CC_ON_Shutdown, CC_ON_ProfilerDetachSucceeded)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
