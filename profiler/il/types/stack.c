#include "il/types/stack.h"

void cc_il_push_slot(cc_il_typer *t, cc_il_slot slot)
{
    cc_il_slot *top = cc_il_allot(&t->pool, 1, sizeof slot);
    slot.below = t->stack;
    if (top)
        *top = slot;
    t->stack = top;
}

void cc_il_push(cc_il_typer *t, const cc_il_form *form)
{
    cc_il_push_slot(t, (cc_il_slot){form, .source = t->step});
}

cc_il_slot cc_il_drop(cc_il_typer *t)
{
    cc_il_slot top = t->stack ? *t->stack : (cc_il_slot){.form = &cc_il_unknown};
    t->stack = top.below;
    return top;
}

cc_il_slot cc_il_pop(cc_il_typer *t)
{
    cc_il_slot top = cc_il_drop(t);
    cc_il_report *report = t->pool.checker->report;
    report->values++;
    report->typed_values += top.form->kind != CC_IL_KIND_UNKNOWN;
    if (top.form->kind == CC_IL_KIND_MIXED) {
        cc_il_report_mixed(t, top.form);
        top.form = &cc_il_unknown;
    }
    return top;
}
