/* Where the values come from that a method returns or that a `leave` throws away, so that a rewrite
 * can be compared with its original. */
#include "il/types/stack.h"

static const bool *find_written(cc_il_typer *t)
{
    const cc_il_checker *checker = t->pool.checker;
    uint32_t count = t->frame.locals.count;
    bool *written = cc_il_allot(&t->pool, count / sizeof(void *) + 1, sizeof(void *));
    if (!written)
        return NULL;
    memset(written, 0, count);
    for (uint32_t i = 0; i < checker->step_count; i++) {
        cc_il_raw_instruction full = cc_il_spelt_out(&checker->steps[i].instruction);
        if ((full.opcode == CC_IL_STLOC || full.opcode == CC_IL_LDLOCA) && full.operand < count)
            written[full.operand] = true;
    }
    return written;
}

static bool loads_unwritten(cc_il_typer *t, cc_il_raw_instruction source)
{
    if (source.opcode != CC_IL_LDLOC || source.operand >= t->frame.locals.count)
        return false;
    t->written = t->written ? t->written : find_written(t);
    return t->written && !t->written[source.operand];
}

void cc_il_note_exit(cc_il_typer *t, bool returned)
{
    const cc_il_slot *top = t->stack;
    if (!top || !top->source || top->below)
        return;
    cc_il_raw_instruction source = cc_il_spelt_out(&top->source->instruction);
    cc_il_exit exit = {
        .origin = cc_il_meaning(&source),
        .offset = t->step->instruction.offset,
        .returned = returned,
        .reloadable = source.opcode == CC_IL_LDLOC || source.opcode == CC_IL_LDARG ||
                      (source.opcode >= CC_IL_LDNULL && source.opcode <= CC_IL_LDC_R8),
        .unwritten = returned && loads_unwritten(t, source),
    };
    /* The other copy may have been kept, and what follows the `dup` says where. */
    const cc_il_step *user = top->copier ? cc_il_step_after(t->pool.checker, top->copier) : NULL;
    if (user)
        exit.origin = cc_mix(exit.origin, cc_il_meaning(&user->instruction));
    cc_buffer_append(&t->pool.checker->report->exits, &exit, sizeof exit);
}
