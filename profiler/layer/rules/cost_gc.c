/* The cost rules about COR_PRF_MONITOR_GC: what it costs the app, and whether the subject has any
 * use for it.
 *
 * The flag turns background collection off, so there is one collection at a time. Under
 * server GC its ranges come on several threads at once. */
#include <stdatomic.h>

#include "api/gc_callbacks.h"
#include "asm/constant_function.h"
#include "layer/core/attachment.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/loader/askers.h"
#include "layer/state/mask.h"
#include "layer/state/version.h"
#include "trace/writer.h"

/* This flag skips the census, which is the count of new objects for ObjectsAllocatedByClass. An
 * earlier runtime accepts the flag, and ignores it. */
#define SKIP COR_PRF_HIGH_MONITOR_GC_SKIP_ALLOCATED_BY_CLASS_STATISTIC
#define SKIP_NAME "COR_PRF_HIGH_MONITOR_GC_SKIP_ALLOCATED_BY_CLASS_STATISTIC"
enum {
    FIRST_RUNTIME_TO_SKIP = 11
};

typedef enum census_state {
    UNAVOIDABLE,
    SKIP_IGNORED,
    AVOIDABLE,
    SKIPPED
} census_state;

#define PLACE(name) AT_##name,
enum {
    NOT_WATCHED,
    CC_HEAP_REPORTS(PLACE) CC_GC_NOTICES(PLACE) PLACE_COUNT
};
#define PLACE_OF(name) [CC_ON_##name] = AT_##name,
static const uint8_t places[CC_METHOD_COUNT] = {CC_HEAP_REPORTS(PLACE_OF) CC_GC_NOTICES(PLACE_OF)};
#define ACTIVITY(name) [AT_##name] = CC_ON_##name,
static const cc_activity activities[] = {CC_HEAP_REPORTS(ACTIVITY) CC_GC_NOTICES(ACTIVITY)};

/* Sets of those callbacks. */
#define ONLY(name) (1U << AT_##name)
#define OR(name) | ONLY(name)
#define REPORTS (0 CC_HEAP_REPORTS(OR))
#define NOTICES (0 CC_GC_NOTICES(OR))
#define WIDE_RANGES (ONLY(MovedReferences2) | ONLY(SurvivingReferences2))

/* What the subject does with each callback is the same in every attachment, and is judged once. */
static CC_LASTING atomic_uint came;
static CC_LASTING atomic_uint used; /* answered by more than a stub, and not with E_NOTIMPL */

typedef enum gc_work {
    CENSUS,
    WALK,
    WORK_COUNT
} gc_work;

static CC_LASTING cc_counter_block *work_counters;
static uint64_t spent[WORK_COUNT]; /* in this collection */
static uint64_t collection_began, census_began;
static _Atomic uint64_t walk_began;
static atomic_bool has_walked;

static void make_counters(void)
{
    static const char *const names[] = {
        [CENSUS] = "MONITOR_GC, the count of new objects", [WALK] = "MONITOR_GC, the heap walk"};
    uint32_t first_symbol = cc_trace_new_symbols(WORK_COUNT);
    for (unsigned i = 0; i < WORK_COUNT; i++)
        cc_trace_explain_counter(
            (cc_counter_meaning){first_symbol + i, CC_COUNTS_MASK, .name = cc_text_of(names[i])});
    work_counters = cc_trace_counters(first_symbol, WORK_COUNT);
}

static void count_work(gc_work ended, uint64_t began, uint64_t now)
{
    if (!work_counters || began == 0)
        return;
    cc_counter *counter = &work_counters->counters[ended];
    spent[ended] = now - began;
    counter->calls++;
    counter->nanoseconds += spent[ended];
    counter->longest = spent[ended] > counter->longest ? spent[ended] : counter->longest;
}

static void check_heap_walk(const cc_call *callback)
{
    static CC_LASTING atomic_bool reported;
    cc_checked(CC_RULE_cost_heap_walk);
    if (!(cc_subject_mask() & COR_PRF_MONITOR_GC) || atomic_exchange(&reported, true))
        return;
    cc_askers askers = cc_askers_of(COR_PRF_MONITOR_GC);
    for (size_t each = 0; each < askers.count; each++)
        cc_report((cc_finding){CC_RULE_cost_heap_walk, callback, askers.sites[each],
                               .origin = askers.origins[each]},
                  "COR_PRF_MONITOR_GC makes every collection walk the heap");
}

static uintptr_t function_at(unsigned place)
{
    return cc_handler_of(activities[place], COR_PRF_MONITOR_GC);
}

static census_state census(void)
{
    bool asked = cc_subject_mask() & SKIP;
    if (cc_runtime_major() < FIRST_RUNTIME_TO_SKIP)
        return asked ? SKIP_IGNORED : UNAVOIDABLE;
    if (asked)
        return SKIPPED;
    /* The runtime would refuse an attached profiler's whole mask. */
    return cc_is_attached() ? UNAVOIDABLE : AVOIDABLE;
}

/* The callbacks that the subject has used, and those that it seems to be waiting for: if some of
 * its callbacks are stubs, any that has not come yet and is not a stub. */
static unsigned wanted(void)
{
    /* Only these slots are sure to exist in its version of the interface. */
    unsigned present = REPORTS;
    present |= NOTICES;
    present &= ~ONLY(ConditionalWeakTableElementReferences);
    present &= came & WIDE_RANGES ? ~0U : ~WIDE_RANGES;
    present &= census() == SKIPPED ? ~ONLY(ObjectsAllocatedByClass) : ~0U;
    unsigned stubs = 0;
    for (unsigned place = 1; place < PLACE_COUNT; place++) {
        if (present >> place & 1 && cc_is_constant_function(function_at(place)))
            stubs |= 1U << place;
    }
    /* Without stubs to go by, it may be waiting for the moves of a compacting collection. */
    unsigned moves = ONLY(MovedReferences2) | ONLY(MovedReferences);
    if (!stubs)
        return used | (came & moves ? 0 : moves);
    return used | (present & ~stubs & ~came);
}

static void append_loss(cc_buffer *out, unsigned notices)
{
    const char *before = ", but not ";
    for (unsigned place = 1; place < PLACE_COUNT; place++) {
        if (notices >> place & 1) {
            cc_buffer_printf(out, "%s%s", before, cc_activity_name(activities[place]));
            before = " or ";
        }
    }
    cc_buffer_puts(out, notices ? ", which the profiler uses" : "");
}

static cc_finding_number report_unused(const cc_call *finished, unsigned needs, census_state state)
{
    cc_buffer loss = {0};
    append_loss(&loss, needs);
    if (needs && state == AVOIDABLE)
        cc_buffer_puts(&loss, "\nto keep COR_PRF_MONITOR_GC at less cost, add " SKIP_NAME);
    else if (state == SKIP_IGNORED)
        cc_buffer_puts(&loss, "\n" SKIP_NAME " has no effect before .NET 11");
    cc_finding_number number = cc_report_for_now(
        (cc_finding){CC_RULE_cost_unused_gc_events, finished, .detail = needs,
                     .site = function_at(AT_ObjectReferences)},
        "the profiler ignores the callbacks that report the heap: each is an empty stub or returns "
        "E_NOTIMPL, and the runtime makes them all the same\nthe reports took %.2f ms of this "
        "collection's %.2f ms\n"
        "COR_PRF_HIGH_BASIC_GC would report the start and finish of each collection%s",
        (double)(spent[CENSUS] + spent[WALK]) / 1e6,
        (double)(finished->started - collection_began) / 1e6, cc_buffer_text(&loss));
    cc_buffer_free(&loss);
    return number;
}

static cc_finding_number report_idle_census(const cc_call *finished)
{
    return cc_report_for_now(
        (cc_finding){CC_RULE_cost_idle_class_count, finished,
                     .site = function_at(AT_ObjectsAllocatedByClass)},
        "the profiler ignores ObjectsAllocatedByClass, for which every collection walks the newly "
        "allocated objects\nthat walk took %.2f ms of this collection's %.2f ms",
        (double)spent[CENSUS] / 1e6, (double)(finished->started - collection_began) / 1e6);
}

/* A later collection may show that the subject does use a report, or the subject may change its
 * mask; the finding is then withdrawn. */
static void check_use(const cc_call *finished)
{
    static CC_LASTING cc_finding_number standing;
    static CC_LASTING unsigned judged = ~0U;
    census_state state = census();
    cc_checked(CC_RULE_cost_unused_gc_events);
    if (state == AVOIDABLE || state == SKIPPED)
        cc_checked(CC_RULE_cost_idle_class_count);
    bool wastes_census = (used & REPORTS) && (came & ~used & ONLY(ObjectsAllocatedByClass));
    unsigned needs = wanted(), situation = needs | (state << 1 | wastes_census) << PLACE_COUNT;
    if (situation == judged)
        return;
    judged = situation;
    cc_withdraw(standing);
    standing = 0;
    /* A profiler that needs the notices and skips the census has no cheaper mask to choose. */
    if (!(needs & REPORTS) && !(needs && state == SKIPPED))
        standing = report_unused(finished, needs, state);
    else if (state == AVOIDABLE && wastes_census)
        standing = report_idle_census(finished);
}

/* Once for each collection, at its first object. */
static void check_walker(const cc_call *references)
{
    cc_checked(CC_RULE_cost_idle_heap_walk);
    uintptr_t function = function_at(AT_ObjectReferences);
    if (SUCCEEDED(cc_result_of(references)) && cc_is_constant_function(function))
        cc_report((cc_finding){CC_RULE_cost_idle_heap_walk, references, .site = function},
                  "ObjectReferences does nothing but succeed, so it is called for every live "
                  "object in every collection");
}

static void note_answer(const cc_call *callback, unsigned place)
{
    unsigned bit = 1U << place;
    if (!(came & bit))
        came |= bit;
    if (!(used & bit) && cc_is_implemented(callback) &&
        !cc_is_constant_function(function_at(place)))
        used |= bit;
}

static void follow_collection(cc_call *callback)
{
    unsigned place = places[callback->activity];
    if (place != NOT_WATCHED)
        note_answer(callback, place);

    if (callback->activity == CC_ON_GarbageCollectionStarted &&
        (cc_subject_mask() & COR_PRF_MONITOR_GC)) {
        uint64_t now = cc_nanoseconds();
        check_heap_walk(callback); /* the mask may have changed since Initialize */
        if (!work_counters)
            make_counters();
        collection_began = callback->started;
        census_began = now;
        spent[CENSUS] = spent[WALK] = 0;
        walk_began = 0;
        has_walked = false;
    } else if (place == AT_ObjectsAllocatedByClass) {
        count_work(CENSUS, census_began, callback->started);
    } else if ((place == AT_RootReferences2 || place == AT_RootReferences) && walk_began == 0) {
        walk_began = callback->started;
    } else if (place == AT_ObjectReferences && !has_walked) {
        has_walked = true;
        check_walker(callback);
    } else if (callback->activity == CC_ON_GarbageCollectionFinished && collection_began != 0) {
        count_work(WALK, walk_began, callback->started);
        if (has_walked)
            check_use(callback);
        collection_began = census_began = 0;
    }
}

static void check_first_mask(cc_call *initialize)
{
    if (cc_subject_succeeded(initialize))
        check_heap_walk(initialize);
}

static bool is_part_of_collection(cc_activity callback)
{
    return places[callback] != NOT_WATCHED || callback == CC_ON_GarbageCollectionStarted ||
           callback == CC_ON_GarbageCollectionFinished;
}

static void forget(void)
{
    collection_began = census_began = 0;
    spent[CENSUS] = spent[WALK] = 0;
    walk_began = 0;
    has_walked = false;
}

static const cc_observer observers[] = {
    {CC_SUBJECT_RETURNED, follow_collection, CC_WHERE(is_part_of_collection)},
    {CC_CHECK_EFFECTS, check_first_mask, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
