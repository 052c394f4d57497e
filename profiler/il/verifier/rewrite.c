/* A rewritten body beside its original: which defects are new, which results are lost, and which
 * awaits have become slower. */
#include "base/hash.h"
#include "base/map.h"
#include "il/verifier/checker.h"

enum {
    /* For an original that fills an ordinary report, so that one more defect still shows. */
    MORE_ROOM = 65536
};

static void count(cc_map *counts, uint64_t key, cc_il_report *report)
{
    report->defects.failed |= !cc_map_put(counts, key, cc_map_get(counts, key) + 1);
}

static bool spend(cc_map *counts, uint64_t key)
{
    uint64_t left = cc_map_get(counts, key);
    return left > 0 && cc_map_put(counts, key, left - 1);
}

static uint64_t key_of(const cc_il_defect *defect, bool tolerated)
{
    return cc_mix(cc_mix(0, defect->identity), tolerated);
}

static uint64_t exact_key_of(const cc_il_defect *defect)
{
    return cc_mix(key_of(defect, defect->tolerated), defect->setting);
}

typedef bool defect_test(const cc_il_defect *defect, void *context);

static void remove_defects(cc_il_report *report, defect_test *doomed, void *context)
{
    cc_il_defect *defects = CC_ITEMS(&report->defects, cc_il_defect);
    size_t kept = 0;
    for (size_t i = 0; i < CC_COUNT(&report->defects, cc_il_defect); i++) {
        if (!doomed(&defects[i], context))
            defects[kept++] = defects[i];
    }
    cc_buffer_truncate(&report->defects, kept * sizeof *defects);
}

typedef struct inheritance {
    const cc_il_report *original;
    cc_map unspent;
} inheritance;

static bool stands_where_it_did(const cc_il_defect *defect, void *context)
{
    inheritance *from = context;
    return spend(&from->unspent, exact_key_of(defect)) &&
           spend(&from->unspent, key_of(defect, defect->tolerated));
}

/* A defect that lay where it did no harm does not excuse one that does harm now. With some of the
 * original's left out, none of that kind can be called new. */
static bool is_inherited(const cc_il_defect *defect, void *context)
{
    inheritance *from = context;
    return cc_il_report_is_full(from->original, defect->kind) ||
           spend(&from->unspent, key_of(defect, defect->tolerated)) ||
           (defect->tolerated && spend(&from->unspent, key_of(defect, false)));
}

/* One for one. Those in the same setting go first, so that the one left over is the new one. */
static void subtract(cc_il_report *report, const cc_il_report *original)
{
    inheritance from = {.original = original};
    for (size_t i = 0; i < CC_COUNT(&original->defects, cc_il_defect); i++) {
        const cc_il_defect *each = &CC_ITEMS(&original->defects, cc_il_defect)[i];
        count(&from.unspent, key_of(each, each->tolerated), report);
        count(&from.unspent, exact_key_of(each), report);
    }
    remove_defects(report, stands_where_it_did, &from);
    remove_defects(report, is_inherited, &from);
    cc_map_free(&from.unspent);
}

static void count_exits(const cc_il_report *of, bool returned, cc_map *counts, cc_il_report *report)
{
    for (size_t i = 0; i < CC_COUNT(&of->exits, cc_il_exit); i++) {
        const cc_il_exit *each = &CC_ITEMS(&of->exits, cc_il_exit)[i];
        if (each->returned == returned)
            count(counts, each->origin, report);
    }
}

static bool is_stranded_store(const cc_il_defect *defect, void *unused)
{
    (void)unused;
    return defect->unreachable && defect->kind == CC_IL_DEFECT_STACK_UNDERFLOW;
}

static bool has_empty_result_local(const cc_il_report *report, const cc_map *was_returned)
{
    bool found = false;
    for (size_t i = 0; i < CC_COUNT(&report->exits, cc_il_exit); i++) {
        const cc_il_exit *each = &CC_ITEMS(&report->exits, cc_il_exit)[i];
        if (each->returned && (!each->unwritten || cc_map_get(was_returned, each->origin)))
            return false;
        found |= each->returned;
    }
    return found;
}

static size_t values_dropped(const cc_il_report *report)
{
    size_t dropped = 0;
    for (size_t i = 0; i < CC_COUNT(&report->exits, cc_il_exit); i++)
        dropped += !CC_ITEMS(&report->exits, cc_il_exit)[i].returned;
    return dropped;
}

/* A `leave` may throw values away. A new one is wrong if the original returned that value, or if
 * the method now returns nothing but a local that is never stored to. */
static void find_dropped_results(cc_il_report *report, const cc_il_report *original)
{
    /* Origins alone cannot show that one is new, since a rewriter may renumber the locals. */
    if (values_dropped(report) <= values_dropped(original))
        return;
    const cc_il_checker checker = {.report = report};
    cc_map was_returned = {0}, was_dropped = {0}, is_returned = {0};
    count_exits(original, true, &was_returned, report);
    count_exits(original, false, &was_dropped, report);
    count_exits(report, true, &is_returned, report);
    bool keeps_nothing = has_empty_result_local(report, &was_returned);
    for (size_t i = 0; i < CC_COUNT(&report->exits, cc_il_exit); i++) {
        const cc_il_exit *each = &CC_ITEMS(&report->exits, cc_il_exit)[i];
        bool is_result = cc_map_get(&was_returned, each->origin) &&
                         !(each->reloadable && cc_map_get(&is_returned, each->origin));
        if (each->returned || spend(&was_dropped, each->origin) || !(is_result || keeps_nothing))
            continue;
        cc_il_flag(&checker, CC_IL_DEFECT_RESULT_DROPPED, CC_IL_FATAL,
                   &(cc_il_step){.instruction.offset = each->offset},
                   "leave empties the stack, and so throws away the method's result");
    }
    /* A store that was put after the `leave` is the same mistake. */
    if (report->counts[CC_IL_DEFECT_RESULT_DROPPED] > 0)
        remove_defects(report, is_stranded_store, NULL);
    cc_map_free(&was_returned);
    cc_map_free(&was_dropped);
    cc_map_free(&is_returned);
}

/* The awaits are paired by their order, so nothing is said if some were added or removed. */
static void find_split_awaits(cc_il_report *report, const cc_il_report *original)
{
    if (report->awaits.size == 0 || report->awaits.size != original->awaits.size)
        return;
    const cc_il_checker checker = {.report = report};
    cc_il_count_check(&checker, CC_IL_DEFECT_AWAIT_SPLIT);
    for (size_t i = 0; i < CC_COUNT(&report->awaits, cc_il_await); i++) {
        cc_il_await now = CC_ITEMS(&report->awaits, cc_il_await)[i];
        if (now.sequence < CC_ITEMS(&original->awaits, cc_il_await)[i].sequence)
            cc_il_flag(&checker, CC_IL_DEFECT_AWAIT_SPLIT, CC_IL_TOLERATED,
                       &(cc_il_step){.instruction.offset = now.offset},
                       "new code parts this await from the call that it awaits, in a "
                       "runtime-async method");
    }
}

static bool is_full(const cc_il_report *report)
{
    for (cc_il_defect_kind kind = 0; kind < CC_IL_DEFECT_KIND_COUNT; kind++) {
        if (cc_il_report_is_full(report, kind))
            return true;
    }
    return false;
}

static void verify_with_room(const uint8_t *bytes, size_t size, uint32_t method,
                             const cc_il_tables *tables, cc_il_report *report)
{
    cc_il_report_free(report);
    report->more_room = MORE_ROOM;
    cc_il_verify(bytes, size, method, tables, report);
}

void cc_il_verify_rewrite(const uint8_t *before, size_t before_size, const uint8_t *after,
                          size_t after_size, uint32_t method, const cc_il_tables *tables,
                          cc_il_report *report)
{
    cc_il_verify(after, after_size, method, tables, report);
    if (before_size == 0)
        report->checked &= ~CC_IL_BIT(CC_IL_DEFECT_RESULT_DROPPED);
    if (before_size == 0 ||
        (report->defects.size == 0 && report->awaits.size == 0 && values_dropped(report) == 0))
        return;
    cc_il_report original = {0};
    cc_il_verify(before, before_size, method, tables, &original);
    if (is_full(&original)) {
        verify_with_room(before, before_size, method, tables, &original);
        verify_with_room(after, after_size, method, tables, report);
    }
    subtract(report, &original);
    find_dropped_results(report, &original);
    find_split_awaits(report, &original);
    cc_il_report_free(&original);
}
