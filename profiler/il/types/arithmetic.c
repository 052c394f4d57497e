/* Constants, arithmetic, conversions, comparisons and conditional branches. The JIT treats an
 * object or a managed pointer here as its address, which unsafe code relies on. */
#include "il/types/stack.h"

static bool is_float(cc_il_slot slot)
{
    return slot.form->kind == CC_IL_KIND_FLOAT;
}

/* Whether the JIT surely holds it in an integer register. */
static bool is_word(cc_il_slot slot)
{
    return cc_il_is_integer(slot.form) || slot.form->kind == CC_IL_KIND_OBJECT ||
           slot.form->kind == CC_IL_KIND_POINTER;
}

/* What was refused comes back unknown, so that one mistake makes one finding. */
static cc_il_slot refuse(cc_il_typer *t, cc_il_fit fit, cc_il_slot slot, const char *wording)
{
    cc_il_report_misfit(t, fit, slot, (cc_il_need){&cc_il_unknown, .wording = wording});
    return (cc_il_slot){.form = &cc_il_unknown};
}

static cc_il_slot pop_scalar(cc_il_typer *t)
{
    cc_il_slot slot = cc_il_pop(t);
    return slot.form->kind == CC_IL_KIND_STRUCT
               ? refuse(t, CC_IL_WRONG, slot, "a number or a reference")
               : slot;
}

static cc_il_slot pop_bits(cc_il_typer *t)
{
    cc_il_slot slot = pop_scalar(t);
    return is_float(slot) ? refuse(t, CC_IL_WRONG, slot, "an integer") : slot;
}

/* Beside a float, the JIT converts a 64-bit integer for arithmetic, and nothing for a comparison.
 */
static bool check_pair(cc_il_typer *t, cc_il_slot left, cc_il_slot right, bool compares)
{
    cc_il_slot other = is_float(left) ? right : left;
    if (!(is_float(left) || is_float(right)) || !is_word(other))
        return true;
    bool is_wide = other.form->kind == CC_IL_KIND_INT64 || other.form->kind == CC_IL_KIND_NATIVE;
    refuse(t, is_wide && !compares ? CC_IL_RISKY : CC_IL_WRONG, other, "a second float");
    return false;
}

static const cc_il_form *plain(const cc_il_form *number)
{
    static const uint8_t elements[] = {[CC_IL_KIND_INT32] = CC_ELEMENT_INT32,
                                       [CC_IL_KIND_NATIVE] = CC_ELEMENT_NINT,
                                       [CC_IL_KIND_INT64] = CC_ELEMENT_INT64,
                                       [CC_IL_KIND_FLOAT] = CC_ELEMENT_FLOAT64};
    return cc_il_is_number(number) ? cc_il_primitive(elements[number->kind]) : &cc_il_unknown;
}

static const cc_il_form *result_of(cc_il_opcode opcode, const cc_il_form *left,
                                   const cc_il_form *right)
{
    if (cc_il_is_number(left) && cc_il_is_number(right))
        return plain(left->kind > right->kind ? left : right);
    bool adds = opcode == CC_IL_ADD || opcode == CC_IL_ADD_OVF || opcode == CC_IL_ADD_OVF_UN;
    bool subtracts = opcode == CC_IL_SUB || opcode == CC_IL_SUB_OVF || opcode == CC_IL_SUB_OVF_UN;
    bool left_points = left->kind == CC_IL_KIND_POINTER;
    bool right_points = right->kind == CC_IL_KIND_POINTER;
    if (subtracts && left_points && right_points)
        return cc_il_primitive(CC_ELEMENT_NINT);
    if (((adds || subtracts) && left_points && cc_il_is_integer(right)) ||
        (adds && right_points && cc_il_is_integer(left)))
        return &cc_il_any_pointer;
    return &cc_il_unknown;
}

static void combine(cc_il_typer *t, cc_il_slot (*pop)(cc_il_typer *))
{
    cc_il_slot right = pop(t), left = pop(t);
    cc_il_push(t, check_pair(t, left, right, false)
                      ? result_of(t->step->instruction.opcode, left.form, right.form)
                      : &cc_il_unknown);
}

static void compare(cc_il_typer *t)
{
    cc_il_slot right = pop_scalar(t), left = pop_scalar(t);
    check_pair(t, left, right, true);
    if (t->step->pushes > 0)
        cc_il_push(t, cc_il_primitive(CC_ELEMENT_INT32));
}

/* The element that a conversion gives, or 0 for another instruction. */
static uint8_t converts_to(cc_il_opcode opcode)
{
    switch (opcode) {
    case CC_IL_CONV_I8:
    case CC_IL_CONV_U8:
    case CC_IL_CONV_OVF_I8:
    case CC_IL_CONV_OVF_U8:
    case CC_IL_CONV_OVF_I8_UN:
    case CC_IL_CONV_OVF_U8_UN:
        return CC_ELEMENT_INT64;
    case CC_IL_CONV_I:
    case CC_IL_CONV_U:
    case CC_IL_CONV_OVF_I:
    case CC_IL_CONV_OVF_U:
    case CC_IL_CONV_OVF_I_UN:
    case CC_IL_CONV_OVF_U_UN:
        return CC_ELEMENT_NINT;
    case CC_IL_CONV_R4:
        return CC_ELEMENT_FLOAT32;
    case CC_IL_CONV_R8:
    case CC_IL_CONV_R_UN:
        return CC_ELEMENT_FLOAT64;
    default:
        return (opcode >= CC_IL_CONV_I1 && opcode <= CC_IL_CONV_U4) ||
                       (opcode >= CC_IL_CONV_OVF_I1_UN && opcode <= CC_IL_CONV_OVF_U4_UN) ||
                       (opcode >= CC_IL_CONV_OVF_I1 && opcode <= CC_IL_CONV_OVF_U4) ||
                       opcode == CC_IL_CONV_U2 || opcode == CC_IL_CONV_U1
                   ? CC_ELEMENT_INT32
                   : 0;
    }
}

static void push_number(cc_il_typer *t, uint8_t element, bool is_zero)
{
    const cc_il_form *form = cc_il_primitive(element);
    cc_il_push(t, is_zero && cc_il_is_integer(form) ? cc_il_zero(form->kind) : form);
}

static void apply_constant(cc_il_typer *t)
{
    /* Like a native int, it may be stored as an int32. */
    static const cc_il_form small_int64 = {CC_IL_KIND_NATIVE, CC_ELEMENT_INT64,
                                           .identity = CC_ELEMENT_INT64};
    cc_il_raw_instruction full = cc_il_spelt_out(&t->step->instruction);
    bool is_small = full.operand >= INT32_MIN && full.operand <= UINT32_MAX;
    if (full.opcode == CC_IL_LDC_I4)
        push_number(t, CC_ELEMENT_INT32, full.operand == 0);
    else if (full.opcode == CC_IL_LDC_I8 && is_small && full.operand != 0)
        cc_il_push(t, &small_int64);
    else if (full.opcode == CC_IL_LDC_I8)
        push_number(t, CC_ELEMENT_INT64, full.operand == 0);
    else
        push_number(t, full.opcode == CC_IL_LDC_R4 ? CC_ELEMENT_FLOAT32 : CC_ELEMENT_FLOAT64,
                    false);
}

static bool apply_other(cc_il_typer *t, cc_il_opcode opcode)
{
    uint8_t element = converts_to(opcode);
    if (opcode >= CC_IL_LDC_I4_M1 && opcode <= CC_IL_LDC_R8)
        apply_constant(t);
    else if (element)
        push_number(t, element, pop_scalar(t).form->is_zero);
    else if ((opcode >= CC_IL_BEQ && opcode <= CC_IL_BLT_UN) ||
             (opcode >= CC_IL_CEQ && opcode <= CC_IL_CLT_UN))
        compare(t);
    else if (opcode >= CC_IL_ADD_OVF && opcode <= CC_IL_SUB_OVF_UN)
        combine(t, pop_scalar);
    else
        return false;
    return true;
}

bool cc_il_apply_arithmetic(cc_il_typer *t)
{
    cc_il_opcode opcode = cc_il_long_form(t->step->instruction.opcode);
    switch (opcode) {
    case CC_IL_ADD:
    case CC_IL_SUB:
    case CC_IL_MUL:
    case CC_IL_DIV:
    case CC_IL_DIV_UN:
    case CC_IL_REM:
    case CC_IL_REM_UN:
        combine(t, pop_scalar);
        return true;
    case CC_IL_AND:
    case CC_IL_OR:
    case CC_IL_XOR:
        combine(t, pop_bits);
        return true;
    case CC_IL_SHL:
    case CC_IL_SHR:
    case CC_IL_SHR_UN:
        pop_bits(t);
        cc_il_push(t, plain(pop_bits(t).form));
        return true;
    case CC_IL_NOT:
        cc_il_push(t, plain(pop_bits(t).form));
        return true;
    case CC_IL_NEG:
        cc_il_push(t, plain(pop_scalar(t).form));
        return true;
    case CC_IL_CKFINITE: {
        cc_il_slot slot = pop_scalar(t);
        cc_il_push(t,
                   plain(is_word(slot) ? refuse(t, CC_IL_WRONG, slot, "a float").form : slot.form));
        return true;
    }
    case CC_IL_BRTRUE:
    case CC_IL_BRFALSE:
        pop_scalar(t);
        return true;
    default:
        return apply_other(t, opcode);
    }
}
