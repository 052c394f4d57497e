/* A misfit as a defect: the two types by name, where the value came from, and what is missing. */
#include <stdio.h>

#include "base/hash.h"
#include "il/signature.h"
#include "il/types/stack.h"
#include "il/verifier/async.h"

enum {
    LONGEST_NAME = 110
};

static void append_name(const cc_il_checker *checker, const cc_il_form *form, cc_buffer *out)
{
    if (out->size > LONGEST_NAME || out->failed)
        return;
    if (form->name) {
        cc_buffer_puts(out, form->name);
    } else if (form->element == CC_ELEMENT_BYREF || form->element == CC_ELEMENT_VECTOR) {
        append_name(checker, cc_il_inner(form), out);
        cc_buffer_puts(out, form->element == CC_ELEMENT_BYREF ? "&" : "[]");
    } else if (form->element == CC_ELEMENT_TYPE_VARIABLE ||
               form->element == CC_ELEMENT_METHOD_VARIABLE) {
        cc_buffer_printf(out, "%s%" PRIu32, form->element == CC_ELEMENT_TYPE_VARIABLE ? "!" : "!!",
                         form->token);
    } else if (form->token) {
        cc_buffer_puts(out, cc_il_name_of(checker, form->token).text);
        for (uint32_t i = 0; i < form->arguments.count && out->size <= LONGEST_NAME; i++) {
            cc_buffer_puts(out, i ? "," : "<");
            append_name(checker, form->arguments.items[i], out);
        }
        cc_buffer_puts(out, form->arguments.count ? ">" : "");
    } else {
        cc_il_print_type(&form->element, 1, NULL, out);
    }
}

static const char *article_of(const cc_il_form *form)
{
    switch (form->kind) {
    case CC_IL_KIND_OBJECT:
        if (form->is_zero || form->element == CC_ELEMENT_OBJECT)
            return "";
        return "the object ";
    case CC_IL_KIND_POINTER:
        return "the managed pointer ";
    case CC_IL_KIND_STRUCT:
        return "the struct ";
    case CC_IL_KIND_VALUE:
        return "the value type ";
    case CC_IL_KIND_VARIABLE:
        return "the generic parameter ";
    default:
        return "";
    }
}

cc_il_name cc_il_describe_form(const cc_il_checker *checker, const cc_il_form *form)
{
    cc_buffer text = {0};
    if (form->kind == CC_IL_KIND_POINTER && cc_il_inner(form) == &cc_il_unknown) {
        cc_buffer_puts(&text, "a managed pointer");
    } else if (form == cc_il_primitive(CC_ELEMENT_OBJECT)) {
        cc_buffer_puts(&text, "an object");
    } else {
        cc_buffer_puts(&text, article_of(form));
        append_name(checker, form, &text);
    }
    cc_il_name name = cc_il_name_from(cc_buffer_text(&text));
    cc_buffer_free(&text);
    return name;
}

static bool is_own_this(const cc_il_typer *t, cc_il_slot slot)
{
    return slot.form == t->frame.self;
}

static const char *advice_for_object(const cc_il_typer *t, cc_il_slot got)
{
    if (got.form->kind == CC_IL_KIND_VARIABLE)
        return "A generic parameter may be a value type. Box the value, with the parameter as the "
               "operand of `box`.";
    if (got.form->kind != CC_IL_KIND_POINTER)
        return got.form->is_zero ? "Load null with `ldnull`."
                                 : "Box the value, with its own type as the operand of `box`.";
    if (is_own_this(t, got))
        return "In a method of a struct, `this` is a managed pointer. Load the struct with `ldobj` "
               "and box it, or pass null if it is a ref struct.";
    return cc_il_inner(got.form)->kind == CC_IL_KIND_OBJECT
               ? "Load the reference that it points to, with `ldind.ref`."
               : "Load the value that it points to with `ldobj`, and box that.";
}

static const char *advice_for(const cc_il_typer *t, cc_il_slot got, const cc_il_form *wanted)
{
    cc_il_kind kind = got.form->kind;
    if (wanted->kind == CC_IL_KIND_OBJECT)
        return advice_for_object(t, got);
    if (wanted->kind == CC_IL_KIND_POINTER && kind == CC_IL_KIND_POINTER)
        return "The collector goes by the type of the memory. Copy the value to a local of the "
               "right type, and pass the address of that.";
    if (wanted->kind == CC_IL_KIND_POINTER)
        return "Take the value's address with `ldloca` or `ldarga`, or a boxed value's with "
               "`unbox`.";
    if (kind == CC_IL_KIND_POINTER)
        return "Load the value that it points to, with `ldobj`. To keep the pointer itself, "
               "declare "
               "a byref type.";
    if (got.form->is_zero && !cc_il_is_number(wanted))
        return "Make a default value with `ldloca` and `initobj`.";
    if (kind == CC_IL_KIND_OBJECT && !got.form->is_zero)
        return "Unbox the value with `unbox.any`.";
    if (cc_il_is_number(got.form) && cc_il_is_number(wanted))
        return "Declare the type that the value has, or convert the value with a `conv` "
               "instruction.";
    return NULL;
}

static bool is_held_back(cc_il_typer *t)
{
    t->suspects = true;
    return !t->settled;
}

/* A wrapper turns a `ret` into a store, so the instruction is no part of the identity. */
static void identify(cc_il_defect *defect, cc_il_kind got, cc_il_kind wanted,
                     const cc_il_step *source)
{
    if (!defect)
        return;
    defect->identity = cc_mix(cc_mix(cc_mix(0, defect->kind), got), wanted);
    defect->setting = source ? cc_il_meaning(&source->instruction) : 0;
}

void cc_il_report_misfit(cc_il_typer *t, cc_il_fit fit, cc_il_slot got, cc_il_need need)
{
    if (fit == CC_IL_FITS || is_held_back(t))
        return;
    const cc_il_checker *checker = t->pool.checker;
    char role[64] = "", source[64] = "";
    if (need.role && need.number >= 0)
        (void)snprintf(role, sizeof role, " as %s %" PRId64, need.role, need.number);
    else if (need.role)
        (void)snprintf(role, sizeof role, " as %s", need.role);
    if (got.source)
        (void)snprintf(source, sizeof source, " from %s at " CC_IL_OFFSET,
                       cc_il_step_name(got.source), got.source->instruction.offset);
    bool is_about_task = checker->hides_task && (cc_il_is_task_form(checker, need.form) ||
                                                 cc_il_is_task_form(checker, got.form));
    /* No instantiation makes a T its own ValueTask<T>. */
    if (is_about_task &&
        (got.form->kind == CC_IL_KIND_VARIABLE || need.form->kind == CC_IL_KIND_VARIABLE))
        fit = CC_IL_WRONG;
    bool lacks_object = !is_about_task && need.form->kind == CC_IL_KIND_OBJECT &&
                        got.form->kind != CC_IL_KIND_OBJECT;
    cc_il_defect *defect =
        cc_il_flag(checker, lacks_object ? CC_IL_DEFECT_NOT_AN_OBJECT : CC_IL_DEFECT_STACK_TYPE,
                   fit == CC_IL_WRONG ? CC_IL_FATAL_IF_REACHED : CC_IL_TOLERATED, t->step,
                   "%s takes %s%s, and gets %s%s", cc_il_step_name(t->step),
                   need.wording ? need.wording : cc_il_describe_form(checker, need.form).text, role,
                   cc_il_describe_form(checker, got.form).text, source);
    identify(defect, got.form->kind, need.form->kind, got.source);
    cc_il_advise(defect, need.advice || need.wording ? need.advice : advice_for(t, got, need.form));
    if (is_about_task || t->step->instruction.opcode == CC_IL_RET)
        cc_il_explain_result(checker, defect, is_about_task);
}

void cc_il_report_mixed(cc_il_typer *t, const cc_il_form *mixed)
{
    if (is_held_back(t))
        return;
    const cc_il_checker *checker = t->pool.checker;
    const cc_il_form *one = mixed->arguments.items[0], *other = mixed->arguments.items[1];
    cc_il_defect *defect =
        cc_il_flag(checker, CC_IL_DEFECT_STACK_TYPE, CC_IL_FATAL_IF_REACHED, t->step,
                   "%s gets %s on one path and %s on another; the paths meet at " CC_IL_OFFSET,
                   cc_il_step_name(t->step), cc_il_describe_form(checker, one).text,
                   cc_il_describe_form(checker, other).text, mixed->token);
    identify(defect, CC_IL_KIND_MIXED, one->kind < other->kind ? one->kind : other->kind, NULL);
    cc_il_advise(defect, "The JIT gives a stack slot one type for all paths. Box or convert the "
                         "value on each path, before they meet.");
}
