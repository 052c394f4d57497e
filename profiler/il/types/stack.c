#include "il/types/stack.h"

#include "il/types/perishables.h"
#include "il/verifier/async.h"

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
    if (t->perishables)
        cc_il_note_operand(t, top);
    if (top.form->kind == CC_IL_KIND_MIXED) {
        cc_il_report_mixed(t, top.form);
        top.form = &cc_il_unknown;
    }
    return top;
}

bool cc_il_check_value(cc_il_typer *t, cc_il_slot got, cc_il_need need, cc_il_use use)
{
    cc_il_fit fit = cc_il_fit_value(&t->pool, got.form, need.form, use);
    cc_il_report_misfit(t, fit, got, need);
    return fit == CC_IL_FITS;
}

void cc_il_take_value(cc_il_typer *t, const cc_il_form *wanted, const char *role, int64_t number)
{
    cc_il_check_value(t, cc_il_pop(t), (cc_il_need){wanted, .role = role, .number = number},
                      CC_IL_USE_STORE);
}

static bool may_be_task(const cc_il_checker *checker, const cc_il_form *class)
{
    cc_il_type type;
    return class->element == CC_ELEMENT_OBJECT ||
           (class->element == CC_ELEMENT_CLASS &&
            (cc_il_is_task(checker->tables, class->token) ||
             (cc_il_get_type(checker, class->token, &type) && type.interface)));
}

/* Classes are not told apart, except for a task where a runtime-async method's result is due. A
 * local of the task's type may only have carried the right object, which works more often than not.
 */
void cc_il_take_result(cc_il_typer *t)
{
    const cc_il_checker *checker = t->pool.checker;
    cc_il_need need = {t->frame.result, .role = "the result", .number = CC_IL_NO_NUMBER};
    cc_il_slot got = cc_il_pop(t);
    if (!cc_il_check_value(t, got, need, CC_IL_USE_STORE) || !checker->hides_task ||
        need.form->kind != CC_IL_KIND_OBJECT || !cc_il_is_task_form(checker, got.form) ||
        may_be_task(checker, need.form))
        return;
    bool is_from_local =
        got.source && cc_il_spelt_out(&got.source->instruction).opcode == CC_IL_LDLOC;
    cc_il_report_misfit(t, is_from_local ? CC_IL_RISKY : CC_IL_WRONG, got, need);
}

void cc_il_take_integer(cc_il_typer *t, const char *role)
{
    cc_il_slot got = cc_il_pop(t);
    cc_il_kind kind = got.form->kind;
    if (kind >= CC_IL_KIND_FLOAT && kind <= CC_IL_KIND_STRUCT && !got.form->is_zero)
        cc_il_report_misfit(t, CC_IL_WRONG, got,
                            (cc_il_need){cc_il_primitive(CC_ELEMENT_NINT), "an integer", role,
                                         .number = CC_IL_NO_NUMBER});
}
