#include "il/verifier/regions.h"

#include <stdlib.h>

#include "il/format.h"

#define RANGE "IL_%04" PRIx64 " to IL_%04" PRIx64

const char *cc_il_region_name(const cc_il_region *region)
{
    static const char *const names[] = {"method", "catch block", "finally or fault block", "filter",
                                        "try block"};
    return names[region->kind];
}

static bool is_boundary(const cc_il_checker *checker, uint64_t offset)
{
    const cc_il_step *step = cc_il_step_at(checker, (int64_t)offset);
    return offset == checker->header.code_size || (step && !step->prefixed);
}

static bool add_region(const cc_il_checker *checker, cc_buffer *regions, cc_il_region region)
{
    cc_il_range range = region.range;
    const char *wrong = NULL;
    if (range.start >= range.end)
        wrong = "is empty";
    else if (range.end > checker->header.code_size)
        wrong = "runs past the end of the code";
    else if (!is_boundary(checker, range.start))
        wrong = "starts in the middle of an instruction";
    else if (!is_boundary(checker, range.end))
        wrong = "ends in the middle of an instruction";
    if (wrong)
        cc_il_flag(checker, CC_IL_DEFECT_CLAUSE_BOUNDS, CC_IL_FATAL,
                   cc_il_step_at(checker, (int64_t)range.start),
                   "the %s of clause %" PRIu32 ", " RANGE ", %s", cc_il_region_name(&region),
                   region.clause, range.start, range.end, wrong);
    cc_buffer_append(regions, &region, sizeof region);
    return !wrong;
}

static bool add_clause(const cc_il_checker *checker, cc_buffer *regions, uint32_t index)
{
    const cc_il_raw_clause *clause = &checker->clauses[index];
    cc_il_count_check(checker, CC_IL_DEFECT_CLAUSE_BOUNDS);
    if (!cc_il_is_clause_kind(clause->kind)) {
        cc_il_advise(
            cc_il_flag(checker, CC_IL_DEFECT_CLAUSE_BOUNDS, CC_IL_FATAL, NULL,
                       "clause %" PRIu32 " has the flags 0x%" PRIx32
                       ", which name no kind of clause",
                       index, clause->kind),
            "The flags are 0 for a catch, 1 for a filter, 2 for a finally and 4 for a fault.");
        return false;
    }
    cc_il_region_kind kind =
        clause->kind <= CC_IL_CLAUSE_FILTER ? CC_IL_REGION_CATCH : CC_IL_REGION_FINALLY;
    cc_il_range filter = {clause->type_or_filter, clause->handler.start};
    return add_region(checker, regions,
                      (cc_il_region){clause->try_block, CC_IL_REGION_TRY, .clause = index}) &&
           add_region(checker, regions, (cc_il_region){clause->handler, kind, .clause = index}) &&
           (clause->kind != CC_IL_CLAUSE_FILTER ||
            add_region(checker, regions,
                       (cc_il_region){filter, CC_IL_REGION_FILTER, .clause = index}));
}

static int outer_first(const void *left, const void *right)
{
    const cc_il_region *a = left, *b = right;
    if (a->range.start != b->range.start)
        return a->range.start < b->range.start ? -1 : 1;
    if (a->range.end != b->range.end)
        return a->range.end > b->range.end ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->clause > b->clause) - (a->clause < b->clause);
}

static bool flag_nesting(const cc_il_checker *checker, const cc_il_region *region, const char *how,
                         const cc_il_region *other)
{
    cc_il_flag(checker, CC_IL_DEFECT_CLAUSE_NESTING, CC_IL_FATAL,
               cc_il_step_at(checker, (int64_t)region->range.start),
               "the %s of clause %" PRIu32 ", " RANGE ", %s the %s of clause %" PRIu32 ", " RANGE,
               cc_il_region_name(region), region->clause, region->range.start, region->range.end,
               how, cc_il_region_name(other), other->clause, other->range.start, other->range.end);
    return false;
}

static void adopt(cc_il_region *regions, uint32_t index, uint32_t parent)
{
    cc_il_region *region = &regions[index];
    const cc_il_region *outer = &regions[parent];
    bool is_try = region->kind == CC_IL_REGION_TRY;
    region->parent = parent;
    bool is_earlier = outer->kind == CC_IL_REGION_TRY && outer->clause < outer->first_around;
    region->first_around = is_earlier ? outer->clause : outer->first_around;
    region->handler = is_try ? outer->handler : index;
    region->barrier = is_try || region->kind == CC_IL_REGION_CATCH ? outer->barrier : index;
    if (!is_try)
        region->lobby = index;
    else
        region->lobby = outer->range.start == region->range.start ? outer->lobby : parent;
}

/* Clauses that share a try block get one region, which `try_of` gives for each clause. */
static bool build_tree(const cc_il_checker *checker, cc_buffer *all, uint32_t *try_of)
{
    cc_il_region *regions = CC_ITEMS(all, cc_il_region);
    uint32_t kept = 1, open = 0;
    qsort(regions, CC_COUNT(all, cc_il_region), sizeof *regions, outer_first);
    for (size_t i = 1; i < CC_COUNT(all, cc_il_region); i++) {
        cc_il_region next = regions[i];
        while (regions[open].range.end <= next.range.start)
            open = regions[open].parent;
        const cc_il_region *outer = &regions[open];
        bool same = outer->range.start == next.range.start && outer->range.end == next.range.end;
        if (next.range.end > outer->range.end)
            return flag_nesting(checker, &next, "partly overlaps", outer);
        if (same && open != 0 && next.kind != CC_IL_REGION_TRY)
            return flag_nesting(checker, &next, "is also", outer);
        if (outer->kind == CC_IL_REGION_FILTER)
            return flag_nesting(checker, &next, "is inside", outer);
        if (!same || outer->kind != CC_IL_REGION_TRY) {
            regions[kept] = next;
            adopt(regions, kept, open);
            open = kept++;
        }
        if (next.kind == CC_IL_REGION_TRY)
            try_of[next.clause] = open;
    }
    cc_buffer_truncate(all, kept * sizeof *regions);
    return true;
}

/* A handler must stand beside its try block, in the same region. */
static bool check_handler(const cc_il_checker *checker, const cc_il_region *regions,
                          const cc_il_region *handler)
{
    const cc_il_region *guarded = &regions[handler->guarded];
    const cc_il_region *outer = &regions[handler->parent];
    if (guarded->parent != handler->parent) {
        bool strays = handler->parent != 0 &&
                      (outer == guarded || !cc_il_region_holds(outer, guarded->range.start));
        return strays ? flag_nesting(checker, handler, "is inside", outer)
                      : flag_nesting(checker, handler, "is outside what holds its try block:",
                                     &regions[guarded->parent]);
    }
    if (handler->parent == 0 || handler->kind == CC_IL_REGION_FILTER)
        return true;
    cc_il_count_check(checker, CC_IL_DEFECT_CLAUSE_ORDER);
    /* The JIT puts right only a clause that is nested in a handler. */
    bool is_fatal = handler->first_around < handler->clause;
    if (is_fatal || outer->clause < handler->clause)
        cc_il_flag(checker, CC_IL_DEFECT_CLAUSE_ORDER, is_fatal ? CC_IL_FATAL : CC_IL_TOLERATED,
                   cc_il_step_at(checker, (int64_t)guarded->range.start),
                   "clause %" PRIu32 " is nested in clause %" PRIu32 ", so it must be listed first",
                   handler->clause, is_fatal ? handler->first_around : outer->clause);
    return true;
}

static bool check_handlers(const cc_il_checker *checker, const cc_buffer *all,
                           const uint32_t *try_of)
{
    cc_il_region *regions = CC_ITEMS(all, cc_il_region);
    for (size_t i = 1; i < CC_COUNT(all, cc_il_region); i++) {
        if (regions[i].kind == CC_IL_REGION_TRY)
            continue;
        regions[i].guarded = try_of[regions[i].clause];
        if (!check_handler(checker, regions, &regions[i]))
            return false;
    }
    return true;
}

static void place_steps(const cc_il_checker *checker, const cc_buffer *all)
{
    const cc_il_region *regions = CC_ITEMS(all, cc_il_region);
    uint32_t open = 0, next = 1;
    for (uint32_t i = 0; i < checker->step_count; i++) {
        uint32_t offset = checker->steps[i].instruction.offset;
        while (regions[open].range.end <= offset)
            open = regions[open].parent;
        while (next < CC_COUNT(all, cc_il_region) && regions[next].range.start == offset)
            open = next++;
        checker->steps[i].region = open;
    }
}

bool cc_il_find_regions(const cc_il_checker *checker, cc_buffer *regions)
{
    cc_il_region method = {
        {0, checker->header.code_size}, .kind = CC_IL_REGION_METHOD, .first_around = UINT32_MAX};
    cc_buffer_append(regions, &method, sizeof method);
    bool sound = true;
    for (uint32_t i = 0; i < checker->clause_count; i++)
        sound &= add_clause(checker, regions, i);
    if (sound && checker->clause_count > 0) {
        cc_il_count_check(checker, CC_IL_DEFECT_CLAUSE_NESTING);
        uint32_t *try_of = calloc(checker->clause_count, sizeof *try_of);
        regions->failed |= !try_of;
        sound = try_of && !regions->failed && build_tree(checker, regions, try_of) &&
                check_handlers(checker, regions, try_of);
        if (sound)
            place_steps(checker, regions);
        free(try_of);
    }
    checker->report->defects.failed |= regions->failed;
    return sound && !regions->failed;
}
