/* Carries the typed stack along every path, until it no longer changes.
 *
 * Blocks are taken in the order of the code, so most bodies need each block once. Only a body that
 * needed more, in which a misfit was seen, or that awaits, is gone through again to report. */
#include "il/types/flow.h"

#include <stdlib.h>

#include "il/body.h"
#include "il/types/perishables.h"

enum {
    /* Only a body whose paths keep meeting with deep and differing stacks runs out. Its types then
     * go unchecked. */
    FUEL_FOR_EACH_BYTE = 16,
    FUEL_FOR_ANY_BODY = 1 << 18
};

/* For a step that starts a block. */
typedef struct entry {
    const cc_il_slot *stack;
    bool reached, waiting, visited;
} entry;

typedef struct walk {
    cc_il_typer typer;
    entry *entries;   /* by step */
    uint32_t cursor;  /* the steps from here on have yet to be looked at */
    cc_buffer behind; /* of indexes of steps: those before the cursor that are waiting */
    bool revisited;
} walk;

/* Returns `old` if nothing changes. Where one stack is known less deeply, so is the result. */
static const cc_il_slot *merge(cc_il_pool *pool, const cc_il_slot *old, const cc_il_slot *arriving,
                               uint32_t offset)
{
    const cc_il_slot *top = NULL, **link = &top, *a = old, *b = arriving;
    bool changed = false;
    for (; a && b && a != b; a = a->below, b = b->below) {
        cc_il_slot *slot = cc_il_allot(pool, 1, sizeof *slot);
        if (!slot)
            return old;
        const cc_il_form *form = cc_il_join(pool, a->form, b->form, offset);
        changed |= form != a->form;
        *slot = form != a->form && form == b->form ? *b : *a;
        slot->form = form;
        *link = slot;
        link = &slot->below;
    }
    *link = a == b ? a : NULL;
    return changed || (a && !b) ? top : old;
}

static void reach(walk *w, int64_t offset, const cc_il_slot *stack)
{
    const cc_il_checker *checker = w->typer.pool.checker;
    const cc_il_step *step = cc_il_step_at(checker, offset);
    if (!step || w->typer.settled)
        return;
    uint32_t index = (uint32_t)(step - checker->steps);
    entry *at = &w->entries[index];
    if (at->reached) {
        stack = merge(&w->typer.pool, at->stack, stack, (uint32_t)offset);
        if (stack == at->stack)
            return;
    }
    if (!at->waiting && index < w->cursor)
        cc_buffer_append(&w->behind, &index, sizeof index);
    *at = (entry){stack, .reached = true, .waiting = true, .visited = at->visited};
}

static void run_block(walk *w, uint32_t index)
{
    cc_il_typer *t = &w->typer;
    const cc_il_checker *checker = t->pool.checker;
    entry *at = &w->entries[index];
    w->revisited |= at->visited;
    at->visited = true;
    at->waiting = false;
    t->stack = at->stack;
    for (t->step = &checker->steps[index]; t->step;) {
        const cc_il_raw_instruction *instruction = &t->step->instruction;
        uint32_t targets = cc_il_target_count(instruction);
        if (!cc_il_burn(&t->pool, 1 + (size_t)targets))
            return;
        cc_il_apply(t);
        for (uint32_t i = 0; i < targets; i++)
            reach(w, cc_il_target(checker->code, instruction, i), t->stack);
        t->step = cc_il_falls_through(t->step) ? cc_il_step_after(checker, t->step) : NULL;
        if (t->step && (t->step->is_target || w->entries[t->step - checker->steps].reached)) {
            reach(w, instruction->end, t->stack);
            return;
        }
    }
}

static void reach_handlers(walk *w)
{
    static const cc_il_form exception = {CC_IL_KIND_OBJECT, CC_ELEMENT_OBJECT,
                                         .identity = CC_ELEMENT_OBJECT, .name = "the exception"};
    static const cc_il_slot caught = {.form = &exception};
    const cc_il_checker *checker = w->typer.pool.checker;
    for (uint32_t i = 0; i < checker->clause_count; i++) {
        const cc_il_raw_clause *clause = &checker->clauses[i];
        if (!cc_il_step_at(checker, (int64_t)clause->try_block.start)->reached)
            continue;
        if (clause->kind == CC_IL_CLAUSE_FILTER)
            reach(w, clause->type_or_filter, &caught);
        reach(w, (int64_t)clause->handler.start,
              clause->kind <= CC_IL_CLAUSE_FILTER ? &caught : NULL);
    }
}

static void settle(walk *w)
{
    reach(w, 0, NULL);
    reach_handlers(w);
    while (w->cursor < w->typer.pool.checker->step_count) {
        if (w->entries[w->cursor++].waiting)
            run_block(w, w->cursor - 1);
        while (w->behind.size > 0) {
            uint32_t index = CC_ITEMS(&w->behind, uint32_t)[CC_COUNT(&w->behind, uint32_t) - 1];
            cc_buffer_truncate(&w->behind, w->behind.size - sizeof index);
            run_block(w, index);
        }
    }
}

static void forget_first_impressions(cc_il_report *report)
{
    report->values = report->typed_values = 0;
    cc_buffer_truncate(&report->exits, 0);
}

void cc_il_check_types(const cc_il_checker *checker)
{
    cc_il_report *report = checker->report;
    size_t fuel = FUEL_FOR_ANY_BODY + (size_t)FUEL_FOR_EACH_BYTE * checker->header.code_size;
    walk w = {.typer.pool = {checker, .fuel = fuel}};
    w.entries = calloc(checker->step_count, sizeof *w.entries);
    if (checker->is_async && report->awaits.size > 0) {
        w.typer.perishables =
            calloc(1, sizeof(cc_il_perishables) + checker->step_count * sizeof(cc_il_touch));
        report->defects.failed |= !w.typer.perishables;
    }
    if (w.entries) {
        w.typer.frame = cc_il_read_frame(&w.typer.pool);
        settle(&w);
    }
    bool finished = w.entries && !w.behind.failed && w.typer.pool.fuel > 0;
    if (!finished || w.revisited || w.typer.suspects || w.typer.perishables) {
        forget_first_impressions(report);
        w.typer.settled = true;
        w.typer.pool.fuel = fuel;
        for (uint32_t i = 0; finished && i < checker->step_count; i++) {
            if (w.entries[i].reached)
                run_block(&w, i);
        }
    }
    if (finished && w.typer.perishables) {
        w.typer.pool.fuel = fuel;
        cc_il_check_variables_at_awaits(&w.typer);
    }
    if (report->typed_values > 0) {
        cc_il_count_check(checker, CC_IL_DEFECT_NOT_AN_OBJECT);
        cc_il_count_check(checker, CC_IL_DEFECT_STACK_TYPE);
    }
    report->defects.failed |= !w.entries || w.behind.failed || report->exits.failed;
    free(w.typer.perishables);
    free(w.entries);
    cc_buffer_free(&w.behind);
    cc_il_pool_free(&w.typer.pool);
}
