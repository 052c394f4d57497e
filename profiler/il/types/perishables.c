#include "il/types/perishables.h"

#include "base/hash.h"
#include "il/body.h"

static cc_il_touch *touch_of(const cc_il_typer *t, const cc_il_step *step)
{
    return &t->perishables->touches[step - t->pool.checker->steps];
}

static bool is_zeroed_by_await(const cc_il_typer *t, const cc_il_form *form)
{
    cc_il_type type;
    if (form->kind != CC_IL_KIND_STRUCT)
        return form->kind == CC_IL_KIND_POINTER;
    return form->identity == cc_il_name_hash("System.TypedReference") ||
           (cc_il_get_type(t->pool.checker, form->token, &type) && type.byref_like);
}

static bool is_address(const cc_il_typer *t, cc_il_slot value)
{
    return value.source && touch_of(t, value.source)->makes_address;
}

/* The bit of the variable that `access` names, or 0 if that is not followed. */
static uint64_t bit_of(cc_il_typer *t, cc_il_raw_instruction access, bool holds_address)
{
    cc_il_perishables *all = t->perishables;
    cc_il_perishable sought = {cc_il_variable_of(&t->frame, access), (uint32_t)access.operand,
                               .is_local = access.opcode >= CC_IL_LDLOC};
    for (uint32_t i = 0; i < all->count; i++) {
        if (all->variables[i].index == sought.index &&
            all->variables[i].is_local == sought.is_local)
            return UINT64_C(1) << i;
    }
    if (all->count == CC_IL_MOST_PERISHABLES ||
        !(is_zeroed_by_await(t, sought.type) || (holds_address && sought.is_local)))
        return 0;
    all->variables[all->count] = sought;
    return UINT64_C(1) << all->count++;
}

static uint64_t bit_behind(cc_il_typer *t, cc_il_slot value)
{
    if (!value.source)
        return 0;
    cc_il_raw_instruction source = cc_il_spelt_out(&value.source->instruction);
    return source.opcode == CC_IL_LDLOCA || source.opcode == CC_IL_LDARGA ? bit_of(t, source, false)
                                                                          : 0;
}

void cc_il_note_instruction(cc_il_typer *t)
{
    cc_il_raw_instruction full = cc_il_spelt_out(&t->step->instruction);
    cc_il_touch *touch = touch_of(t, t->step);
    cc_il_slot top = t->stack ? *t->stack : (cc_il_slot){.form = &cc_il_unknown};
    *touch = (cc_il_touch){0};
    if (full.opcode == CC_IL_LDLOC || full.opcode == CC_IL_LDARG) {
        touch->reads = bit_of(t, full, false);
    } else if (full.opcode == CC_IL_STLOC || full.opcode == CC_IL_STARG) {
        uint64_t bit = bit_of(t, full, is_address(t, top));
        bool perishes = is_address(t, top) || is_zeroed_by_await(t, top.form);
        *(perishes ? &touch->fills : &touch->empties) = bit;
    } else {
        touch->makes_address = full.opcode == CC_IL_LOCALLOC ||
                               ((full.opcode == CC_IL_CONV_I || full.opcode == CC_IL_CONV_U) &&
                                top.form->kind == CC_IL_KIND_POINTER);
    }
}

/* A callee that gets a variable's address may only write to it, so that counts as a store. */
void cc_il_note_operand(cc_il_typer *t, cc_il_slot value)
{
    cc_il_touch *touch = touch_of(t, t->step);
    cc_il_opcode opcode = t->step->instruction.opcode;
    uint64_t bit = bit_behind(t, value);
    if (opcode == CC_IL_LDFLD || opcode == CC_IL_LDOBJ)
        touch->reads |= bit;
    else
        *(opcode == CC_IL_INITOBJ ? &touch->empties : &touch->fills) |= bit;
}

void cc_il_note_this(cc_il_typer *t, cc_il_slot value)
{
    cc_il_row callee;
    cc_il_get_row(t->pool.checker, (uint32_t)t->step->instruction.operand, &callee);
    if (!callee.constructs)
        touch_of(t, t->step)->reads |= bit_behind(t, value);
}

/* The JIT takes a variable's address only where it is used, unless a block ends in between. */
static bool is_taken_afresh(cc_il_typer *t, const cc_il_step *source)
{
    while (source && source > t->pool.checker->steps && source->instruction.opcode == CC_IL_LDFLDA)
        source--;
    cc_il_opcode opcode = source ? cc_il_spelt_out(&source->instruction).opcode : CC_IL_NOP;
    if ((opcode != CC_IL_LDLOCA && opcode != CC_IL_LDARGA && opcode != CC_IL_LDSFLDA) ||
        source > t->step)
        return false;
    while (++source <= t->step && cc_il_burn(&t->pool, 1)) {
        if (source->is_target || cc_il_target_count(&source->instruction) > 0)
            return false;
    }
    return true;
}

static const char *const keep_the_value =
    "Keep a copy of the value instead, or get the pointer again after the await.";

void cc_il_check_stack_at_await(cc_il_typer *t)
{
    const cc_il_checker *checker = t->pool.checker;
    for (const cc_il_slot *each = t->stack; t->settled && each && cc_il_burn(&t->pool, 1);
         each = each->below) {
        bool is_zeroed = is_zeroed_by_await(t, each->form) && !is_taken_afresh(t, each->source);
        if (is_zeroed || is_address(t, *each))
            cc_il_advise(cc_il_flag(checker, CC_IL_DEFECT_LOST_AT_AWAIT,
                                    is_zeroed ? CC_IL_FATAL_IF_REACHED : CC_IL_TOLERATED, t->step,
                                    "the stack holds %s at an await, and it is %s when the "
                                    "runtime-async method resumes",
                                    is_zeroed ? cc_il_describe_form(checker, each->form).text
                                              : "an unmanaged pointer",
                                    is_zeroed ? "zero" : "stale"),
                         keep_the_value);
    }
}

/* The variables that may hold something as an instruction begins, and those that may have lost it.
 */
typedef struct state {
    uint64_t held, lost;
    const cc_il_step *await; /* one that has lost something */
} state;

typedef struct walk {
    cc_il_typer *typer;
    const cc_il_checker *checker;
    state *states; /* by step */
    bool changed;
} walk;

static void arrive(walk *w, int64_t offset, state from)
{
    const cc_il_step *step = cc_il_step_at(w->checker, offset);
    if (!step)
        return;
    state *at = &w->states[step - w->checker->steps];
    w->changed |= (from.held & ~at->held) || (from.lost & ~at->lost);
    *at = (state){at->held | from.held, at->lost | from.lost,
                  from.lost & ~at->lost ? from.await : at->await};
}

static state state_after(const walk *w, const cc_il_step *step)
{
    state now = w->states[step - w->checker->steps];
    const cc_il_touch *touch = touch_of(w->typer, step);
    now.held = (now.held & ~touch->empties) | touch->fills;
    now.lost &= ~(touch->fills | touch->empties);
    return step->awaits ? (state){.lost = now.lost | now.held, .await = step} : now;
}

static bool holds(cc_il_range range, uint64_t offset)
{
    return offset >= range.start && offset < range.end;
}

/* A `leave` runs the finally blocks that it passes, and they may store to a variable. */
static uint64_t stored_on_the_way(const walk *w, const cc_il_step *leave, uint64_t target)
{
    uint64_t stored = 0;
    for (uint32_t i = 0; i < w->checker->clause_count && cc_il_burn(&w->typer->pool, 1); i++) {
        const cc_il_raw_clause *clause = &w->checker->clauses[i];
        if (clause->kind != CC_IL_CLAUSE_FINALLY || holds(clause->try_block, target) ||
            !holds(clause->try_block, leave->instruction.offset))
            continue;
        for (const cc_il_step *step = cc_il_step_at(w->checker, (int64_t)clause->handler.start);
             step && holds(clause->handler, step->instruction.offset) &&
             cc_il_burn(&w->typer->pool, 1);
             step = cc_il_step_after(w->checker, step))
            stored |= touch_of(w->typer, step)->fills | touch_of(w->typer, step)->empties;
    }
    return stored;
}

static void pass_on(walk *w, const cc_il_step *step)
{
    const cc_il_raw_instruction *instruction = &step->instruction;
    state after = state_after(w, step);
    for (uint32_t i = 0; i < cc_il_target_count(instruction); i++) {
        int64_t target = cc_il_target(w->checker->code, instruction, i);
        if (after.lost && instruction->info->flow == CC_IL_FLOW_LEAVE)
            after.lost &= ~stored_on_the_way(w, step, (uint64_t)target);
        arrive(w, target, after);
    }
    if (cc_il_falls_through(step))
        arrive(w, instruction->end, after);
}

/* Any instruction of a try block may throw, and an await does so after it has resumed. */
static void pass_to_handler(walk *w, const cc_il_raw_clause *clause)
{
    for (const cc_il_step *step = cc_il_step_at(w->checker, (int64_t)clause->try_block.start);
         step && holds(clause->try_block, step->instruction.offset) &&
         cc_il_burn(&w->typer->pool, 1);
         step = cc_il_step_after(w->checker, step)) {
        if (!step->reached)
            continue;
        arrive(w, (int64_t)clause->handler.start, state_after(w, step));
        if (clause->kind == CC_IL_CLAUSE_FILTER)
            arrive(w, clause->type_or_filter, state_after(w, step));
    }
}

static void report_read(const walk *w, const cc_il_step *step, const cc_il_perishable *variable,
                        const cc_il_step *await)
{
    bool is_zeroed = is_zeroed_by_await(w->typer, variable->type);
    bool is_this = variable->type == w->typer->frame.self;
    cc_il_defect *defect = cc_il_flag(
        w->checker, CC_IL_DEFECT_LOST_AT_AWAIT,
        is_zeroed ? CC_IL_FATAL_IF_REACHED : CC_IL_TOLERATED, step,
        "%s reads %s %" PRIu32 ", %s, which is %s once the runtime-async method has resumed from "
        "an await, such as that at " CC_IL_OFFSET,
        cc_il_step_name(step), variable->is_local ? "local" : "argument", variable->index,
        is_zeroed ? cc_il_describe_form(w->checker, variable->type).text : "an unmanaged pointer",
        is_zeroed ? "zero" : "stale", await->instruction.offset);
    if (defect) /* a rewriter may renumber the locals */
        defect->identity = cc_mix(cc_mix(0, defect->kind), variable->type->kind);
    cc_il_advise(defect, is_this ? "In a method of a struct, `this` is a managed pointer. Copy the "
                                   "struct to a local on entry, and use the copy."
                                 : keep_the_value);
}

static void report_reads(const walk *w)
{
    const cc_il_perishables *all = w->typer->perishables;
    for (uint32_t i = 0; i < w->checker->step_count; i++) {
        uint64_t lost = all->touches[i].reads & w->states[i].lost;
        if (lost)
            report_read(w, &w->checker->steps[i], &all->variables[__builtin_ctzll(lost)],
                        w->states[i].await);
    }
}

void cc_il_check_variables_at_awaits(cc_il_typer *t)
{
    const cc_il_checker *checker = t->pool.checker;
    const cc_il_perishables *all = t->perishables;
    cc_il_count_check(checker, CC_IL_DEFECT_LOST_AT_AWAIT);
    walk w = {t, checker, .changed = true};
    w.states = all->count ? cc_il_allot(&t->pool, checker->step_count, sizeof *w.states) : NULL;
    if (!w.states)
        return;
    memset(w.states, 0, checker->step_count * sizeof *w.states);
    for (uint32_t i = 0; i < all->count; i++)
        w.states->held |= (uint64_t)!all->variables[i].is_local << i;
    /* If the fuel runs out, what has been found so far is still true. */
    while (w.changed && cc_il_burn(&t->pool, checker->header.code_size)) {
        w.changed = false;
        for (uint32_t i = 0; i < checker->step_count; i++) {
            if (checker->steps[i].reached)
                pass_on(&w, &checker->steps[i]);
        }
        for (uint32_t i = 0; i < checker->clause_count; i++)
            pass_to_handler(&w, &checker->clauses[i]);
    }
    report_reads(&w);
}
