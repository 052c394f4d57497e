/* Follows the depth of the stack along every path. A step is visited at most twice: with a depth
 * that is not known, and with the first that is. */
#include "il/body.h"
#include "il/verifier/async.h"

enum {
    ABSURD_MAXSTACK = 4096,
    ABSURD_FACTOR = 16
};

typedef struct walk {
    const cc_il_checker *checker;
    cc_buffer waiting; /* of indexes of steps */
    cc_buffer
        first_clause;      /* by step: one more than the index of a clause whose try starts there */
    cc_buffer next_clause; /* by clause: likewise, the next with the same start */
    const cc_il_step *deepest_step;
    int32_t deepest;
} walk;

static const char *values(int32_t count)
{
    return count == 1 ? "value" : "values";
}

static void note_depth(walk *w, const cc_il_step *step, int32_t depth)
{
    if (depth > w->deepest) {
        w->deepest = depth;
        w->deepest_step = step;
    }
}

static void reach(walk *w, int64_t offset, int32_t depth)
{
    cc_il_step *step = cc_il_step_at(w->checker, offset);
    if (!step)
        return;
    if (!step->reached || (step->depth == CC_IL_NOT_KNOWN && depth != CC_IL_NOT_KNOWN)) {
        step->reached = true;
        step->depth = depth;
        uint32_t index = (uint32_t)(step - w->checker->steps);
        cc_buffer_append(&w->waiting, &index, sizeof index);
    } else if (depth != CC_IL_NOT_KNOWN) {
        cc_il_count_check(w->checker, CC_IL_DEFECT_STACK_JOIN);
        if (depth != step->depth)
            cc_il_flag(w->checker, CC_IL_DEFECT_STACK_JOIN, CC_IL_FATAL, step,
                       "one path arrives with %" PRId32 " %s on the stack, and another with "
                       "%" PRId32,
                       step->depth, values(step->depth), depth);
    }
}

static void reach_handler(walk *w, uint64_t offset, int32_t depth)
{
    note_depth(w, cc_il_step_at(w->checker, (int64_t)offset), depth);
    reach(w, (int64_t)offset, depth);
}

/* A handler is live once its try block is. Returns the depth to go on with. */
static int32_t enter_try_blocks(walk *w, uint32_t index)
{
    const cc_il_step *step = &w->checker->steps[index];
    uint32_t link = w->first_clause.size ? CC_ITEMS(&w->first_clause, uint32_t)[index] : 0;
    if (link == 0)
        return step->depth;
    cc_il_count_check(w->checker, CC_IL_DEFECT_STACK_AT_TRY);
    if (step->depth > 0)
        cc_il_flag(w->checker, CC_IL_DEFECT_STACK_AT_TRY, CC_IL_FATAL, step,
                   "a try block is entered with %" PRId32 " %s on the stack", step->depth,
                   values(step->depth));
    for (; link != 0; link = CC_ITEMS(&w->next_clause, uint32_t)[link - 1]) {
        const cc_il_raw_clause *clause = &w->checker->clauses[link - 1];
        if (clause->kind == CC_IL_CLAUSE_FILTER)
            reach_handler(w, clause->type_or_filter, 1);
        reach_handler(w, clause->handler.start, clause->kind <= CC_IL_CLAUSE_FILTER);
    }
    return step->depth > 0 ? CC_IL_NOT_KNOWN : 0;
}

static const char *advice_on_leftovers(cc_il_opcode opcode)
{
    if (opcode == CC_IL_JMP)
        return "A `jmp` passes the method's own arguments, so load nothing for it.";
    return opcode == CC_IL_LOCALLOC ? NULL : "Pop any unused result of a call that you inserted.";
}

static void check_leftovers(const walk *w, const cc_il_step *step, int32_t left)
{
    cc_il_opcode opcode = step->instruction.opcode;
    if (opcode != CC_IL_RET && opcode != CC_IL_JMP && opcode != CC_IL_ENDFILTER &&
        opcode != CC_IL_LOCALLOC)
        return;
    cc_il_defect_kind kind =
        opcode == CC_IL_LOCALLOC ? CC_IL_DEFECT_STACK_AT_TRY : CC_IL_DEFECT_STACK_AT_RETURN;
    cc_il_count_check(w->checker, kind);
    if (left <= 0)
        return;
    cc_il_defect *defect =
        cc_il_flag(w->checker, kind, CC_IL_FATAL, step,
                   "%s finds %" PRId32 " %s on the stack, and allows %" PRId32,
                   cc_il_step_name(step), left + step->pops, values(left + step->pops), step->pops);
    cc_il_advise(defect, advice_on_leftovers(opcode));
    if (opcode == CC_IL_RET)
        cc_il_explain_result(w->checker, defect, step->pops == 0);
}

static void flag_underflow(const cc_il_checker *checker, const cc_il_step *step, int32_t depth)
{
    bool is_return = step->instruction.opcode == CC_IL_RET;
    cc_il_defect *defect =
        cc_il_flag(checker, is_return ? CC_IL_DEFECT_STACK_AT_RETURN : CC_IL_DEFECT_STACK_UNDERFLOW,
                   CC_IL_FATAL, step, "%s takes %" PRId32 " %s, and the stack holds %" PRId32,
                   cc_il_step_name(step), step->pops, values(step->pops), depth);
    cc_il_advise(defect, is_return
                             ? "If you saved the result in a local, load it again before `ret`."
                             : NULL);
    /* What is missing may be the task, which the body has never had. */
    if (is_return || cc_il_peek(&checker->result) == CC_ELEMENT_VOID)
        cc_il_explain_result(checker, defect, !is_return);
}

/* After a defect the depth is not known, so that one mistake makes one finding. */
static int32_t depth_after(walk *w, const cc_il_step *step, int32_t depth)
{
    if (depth == CC_IL_NOT_KNOWN || step->pops == CC_IL_NOT_KNOWN)
        return CC_IL_NOT_KNOWN;
    cc_il_count_check(w->checker, CC_IL_DEFECT_STACK_UNDERFLOW);
    if (depth < step->pops) {
        flag_underflow(w->checker, step, depth);
        return CC_IL_NOT_KNOWN;
    }
    check_leftovers(w, step, depth - step->pops);
    depth += step->pushes - step->pops;
    note_depth(w, step, depth);
    return depth;
}

static void visit(walk *w, uint32_t index)
{
    const cc_il_step *step = &w->checker->steps[index];
    const cc_il_raw_instruction *instruction = &step->instruction;
    int32_t depth = depth_after(w, step, enter_try_blocks(w, index));
    if (instruction->info && instruction->info->flow == CC_IL_FLOW_LEAVE)
        depth = 0;
    for (uint32_t i = 0; i < cc_il_target_count(instruction); i++)
        reach(w, cc_il_target(w->checker->code, instruction, i), depth);
    if (cc_il_falls_through(step))
        reach(w, instruction->end, depth);
}

static bool index_clauses(walk *w)
{
    const cc_il_checker *checker = w->checker;
    if (checker->clause_count == 0)
        return true;
    uint32_t *first = cc_buffer_extend(&w->first_clause, checker->step_count * sizeof *first);
    uint32_t *next = cc_buffer_extend(&w->next_clause, checker->clause_count * sizeof *next);
    for (uint32_t i = 0; first && next && i < checker->clause_count; i++) {
        uint32_t index = checker->step_at[checker->clauses[i].try_block.start] - 1;
        next[i] = first[index];
        first[index] = i + 1;
    }
    return first && next;
}

static void check_maxstack(const walk *w)
{
    const cc_il_header *header = &w->checker->header;
    uint32_t needed = (uint32_t)w->deepest;
    cc_il_count_check(w->checker, CC_IL_DEFECT_MAXSTACK);
    cc_il_count_check(w->checker, CC_IL_DEFECT_MAXSTACK_ABSURD);
    if (needed > header->maxstack)
        cc_il_advise(cc_il_flag(w->checker, CC_IL_DEFECT_MAXSTACK, CC_IL_FATAL, w->deepest_step,
                                "the stack grows to %" PRIu32 " %s, and %s %" PRIu32, needed,
                                values(w->deepest),
                                header->fat ? "maxstack is" : "a tiny header allows",
                                header->maxstack),
                     header->fat ? NULL : "A tiny header has no maxstack. Write a fat header.");
    else if (header->maxstack >= ABSURD_MAXSTACK && header->maxstack / ABSURD_FACTOR > needed)
        cc_il_flag(w->checker, CC_IL_DEFECT_MAXSTACK_ABSURD, CC_IL_TOLERATED, NULL,
                   "maxstack is %" PRIu32 " where %" PRIu32 " would do; a figure that grows with "
                   "the body wraps around at 65,536",
                   header->maxstack, needed);
}

/* ECMA-335 III.1.7.5 takes the stack to be empty where dead code starts. Each stretch is followed
 * only as far as it runs straight. */
static void check_dead_code(const cc_il_checker *checker)
{
    int32_t depth = CC_IL_NOT_KNOWN;
    for (uint32_t i = 1; i < checker->step_count; i++) {
        const cc_il_step *step = &checker->steps[i], *before = step - 1;
        if (before->reached)
            depth = before->region == step->region ? 0 : CC_IL_NOT_KNOWN;
        else if (!cc_il_falls_through(before))
            depth = CC_IL_NOT_KNOWN;
        if (step->reached || depth == CC_IL_NOT_KNOWN)
            continue;
        /* Compilers leave a `ret` there, which a rewriter may turn into a store or a probe. So
         * these defects have one identity, whatever the instruction. */
        cc_il_step place = {.instruction.offset = step->instruction.offset};
        if (depth < step->pops)
            cc_il_flag(checker, CC_IL_DEFECT_STACK_UNDERFLOW, CC_IL_FATAL_IF_REACHED, &place,
                       "%s takes %" PRId32 " %s, and the stack would hold %" PRId32,
                       cc_il_step_name(step), step->pops, values(step->pops), depth);
        bool is_lost = step->pops == CC_IL_NOT_KNOWN || depth < step->pops;
        depth = is_lost ? CC_IL_NOT_KNOWN : depth - step->pops + step->pushes;
    }
}

/* Where paths disagree it cannot be told which is right, nor so what follows from it. */
static void keep_only_joins(cc_il_report *report, size_t first)
{
    cc_il_defect *defects = CC_ITEMS(&report->defects, cc_il_defect);
    size_t count = CC_COUNT(&report->defects, cc_il_defect), kept = first;
    for (size_t i = first; i < count; i++) {
        if (defects[i].kind == CC_IL_DEFECT_STACK_JOIN)
            defects[kept++] = defects[i];
    }
    if (kept > first)
        cc_buffer_truncate(&report->defects, kept * sizeof *defects);
}

bool cc_il_check_stack(const cc_il_checker *checker)
{
    walk w = {.checker = checker};
    size_t first = CC_COUNT(&checker->report->defects, cc_il_defect);
    bool indexed = index_clauses(&w);
    if (indexed)
        reach(&w, 0, 0);
    while (w.waiting.size > 0) {
        uint32_t index = CC_ITEMS(&w.waiting, uint32_t)[CC_COUNT(&w.waiting, uint32_t) - 1];
        cc_buffer_truncate(&w.waiting, w.waiting.size - sizeof index);
        visit(&w, index);
    }
    bool sound = CC_COUNT(&checker->report->defects, cc_il_defect) == first;
    check_maxstack(&w);
    keep_only_joins(checker->report, first);
    check_dead_code(checker);
    checker->report->defects.failed |= !indexed || w.waiting.failed;
    cc_buffer_free(&w.waiting);
    cc_buffer_free(&w.first_clause);
    cc_buffer_free(&w.next_clause);
    return sound;
}
