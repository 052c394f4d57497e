/* How control enters and leaves try blocks and handlers (ECMA-335 I.12.4.2.8). */
#include "il/verifier/async.h"
#include "il/verifier/regions.h"

enum {
    /* Keeps the time linear. Past this many nested handlers, a `leave` gets the benefit of doubt.
     */
    MOST_HANDLERS_CLIMBED = 64
};

/* A catch block may `leave` to any instruction of its own try block. */
static bool resumes_own_try(const cc_il_region *regions, uint32_t from, uint32_t entered)
{
    uint32_t handler = regions[from].handler;
    for (int climbed = 0; handler != 0 && climbed < MOST_HANDLERS_CLIMBED; climbed++) {
        if (regions[handler].kind == CC_IL_REGION_CATCH && regions[handler].guarded == entered)
            return true;
        handler = regions[regions[handler].parent].handler;
    }
    return handler != 0;
}

static const char *way_out_of(const cc_il_region *region)
{
    if (region->kind == CC_IL_REGION_METHOD)
        return "No block holds this instruction. Check the offsets and lengths of the clauses.";
    if (region->kind == CC_IL_REGION_FINALLY)
        return "A finally or fault block can end only with `endfinally`, or by throwing.";
    return region->kind == CC_IL_REGION_FILTER
               ? "A filter can end only with `endfilter`, as its last instruction."
               : "Go out of a try or catch block with `leave`.";
}

static const char *way_into(const cc_il_region *region)
{
    return region->kind == CC_IL_REGION_TRY ? "When you insert code at the start of a try block, "
                                              "redirect the branches into that "
                                              "block to the inserted code."
                                            : "Only the runtime enters a handler or a filter. End "
                                              "the code before it with `leave`, "
                                              "and aim no branch at it.";
}

static const char *way_to_return(const cc_il_region *regions, const cc_il_step *step)
{
    const cc_il_region *barrier = &regions[regions[step->region].barrier];
    if (step->instruction.opcode == CC_IL_JMP)
        return "A `jmp` cannot be wrapped. Skip the method, or replace the `jmp` with a call that "
               "passes every argument.";
    if (barrier != regions)
        return way_out_of(barrier);
    if (step->instruction.offset > 0 && step[-1].prefixed &&
        step[-2].instruction.opcode == CC_IL_TAIL)
        return "A tail call cannot be wrapped. Skip the method, or remove `tail.` and replace the "
               "`ret` with a store of the result and a `leave`.";
    return "Replace the `ret` with a store of the result, if there is one, and a `leave`.";
}

static void check_edge(const cc_il_checker *checker, const cc_il_region *regions,
                       const cc_il_step *from, const cc_il_step *to, bool falls)
{
    if (!to || from->region == to->region)
        return;
    const cc_il_opcode_info *info = from->instruction.info;
    bool leaves = info && info->flow == CC_IL_FLOW_LEAVE;
    uint32_t target = to->instruction.offset;
    const cc_il_region *left = &regions[leaves ? regions[from->region].barrier : from->region];
    const cc_il_region *landing = &regions[to->region];
    uint32_t entered = landing->range.start == target ? landing->lobby : to->region;

    if (!cc_il_region_holds(left, target))
        cc_il_advise(cc_il_flag(checker, CC_IL_DEFECT_CLAUSE_EXIT, CC_IL_FATAL, from,
                                "%s %s out of the %s of clause %" PRIu32, cc_il_step_name(from),
                                falls ? "falls" : "goes", cc_il_region_name(left), left->clause),
                     way_out_of(left));
    else if (!cc_il_region_holds(&regions[entered], from->instruction.offset) &&
             !(leaves && resumes_own_try(regions, from->region, entered)))
        cc_il_advise(cc_il_flag(checker, CC_IL_DEFECT_CLAUSE_ENTRY, CC_IL_FATAL, from,
                                "%s %s into the %s of clause %" PRIu32 ", at " CC_IL_OFFSET,
                                cc_il_step_name(from), falls ? "falls" : "goes",
                                cc_il_region_name(&regions[entered]), regions[entered].clause,
                                target),
                     way_into(&regions[entered]));
}

static void flag_misplaced(const cc_il_checker *checker, const cc_il_region *region,
                           const cc_il_step *step, cc_il_verdict verdict, const char *where)
{
    cc_il_advise(cc_il_flag(checker, CC_IL_DEFECT_CLAUSE_EXIT, verdict, step, "%s is %s",
                            cc_il_step_name(step), where),
                 step->instruction.opcode == CC_IL_RETHROW
                     ? "Outside a catch block, load the exception and use `throw`."
                     : way_out_of(region));
}

static void check_place(const cc_il_checker *checker, const cc_il_region *regions,
                        const cc_il_step *step)
{
    const cc_il_region *region = &regions[step->region];
    switch (step->instruction.opcode) {
    case CC_IL_RET:
    case CC_IL_JMP:
        if (step->region != 0)
            cc_il_advise(cc_il_flag(checker, CC_IL_DEFECT_CLAUSE_EXIT, CC_IL_FATAL, step,
                                    "%s is inside the %s of clause %" PRIu32, cc_il_step_name(step),
                                    cc_il_region_name(region), region->clause),
                         way_to_return(regions, step));
        break;
    case CC_IL_ENDFINALLY:
        if (region->kind != CC_IL_REGION_FINALLY)
            flag_misplaced(checker, region, step,
                           step->region ? CC_IL_FATAL : CC_IL_FATAL_IF_REACHED,
                           "not directly in a finally or fault block");
        break;
    case CC_IL_ENDFILTER:
        if (region->kind != CC_IL_REGION_FILTER || step->instruction.end != region->range.end)
            flag_misplaced(checker, region, step, CC_IL_FATAL,
                           "not the last instruction of a filter");
        break;
    case CC_IL_RETHROW:
        if (regions[region->handler].kind != CC_IL_REGION_CATCH)
            flag_misplaced(checker, region, step,
                           checker->clause_count ? CC_IL_TOLERATED : CC_IL_FATAL_IF_REACHED,
                           "not in a catch block");
        break;
    case CC_IL_LOCALLOC:
        if (region->handler != 0)
            cc_il_advise(cc_il_flag(checker, CC_IL_DEFECT_OPCODE, CC_IL_FATAL_IF_REACHED, step,
                                    "localloc is not allowed in a handler"),
                         "Allocate before the try block, or keep the code with `localloc` out of "
                         "your handler.");
        break;
    default:
        break;
    }
    if (region->kind == CC_IL_REGION_FILTER && step->instruction.end == region->range.end &&
        step->instruction.opcode != CC_IL_ENDFILTER)
        flag_misplaced(checker, region, step, CC_IL_FATAL,
                       "last in a filter, where endfilter must be");
}

static void check_control(const cc_il_checker *checker, const cc_il_region *regions)
{
    if (checker->clause_count > 0) {
        cc_il_count_check(checker, CC_IL_DEFECT_CLAUSE_ENTRY);
        cc_il_count_check(checker, CC_IL_DEFECT_CLAUSE_EXIT);
    }
    const cc_il_region *first = &regions[regions[checker->steps->region].handler];
    if (first != regions)
        cc_il_flag(checker, CC_IL_DEFECT_CLAUSE_ENTRY, CC_IL_FATAL, checker->steps,
                   "the method starts in the %s of clause %" PRIu32, cc_il_region_name(first),
                   first->clause);
    for (uint32_t i = 0; i < checker->step_count; i++) {
        const cc_il_step *step = &checker->steps[i];
        check_place(checker, regions, step);
        if (step->awaits || checker->is_async)
            cc_il_check_async(checker, step, regions[step->region].handler != 0);
        if (checker->clause_count == 0)
            continue;
        for (uint32_t j = 0; j < cc_il_target_count(&step->instruction); j++) {
            int64_t target = cc_il_target(checker->code, &step->instruction, j);
            check_edge(checker, regions, step, cc_il_step_at(checker, target), false);
        }
        if (cc_il_falls_through(step))
            check_edge(checker, regions, step, cc_il_step_after(checker, step), true);
    }
}

bool cc_il_check_clauses(const cc_il_checker *checker)
{
    cc_buffer regions = {0};
    bool sound = cc_il_find_regions(checker, &regions);
    if (sound)
        check_control(checker, CC_ITEMS(&regions, cc_il_region));
    cc_buffer_free(&regions);
    return sound;
}
