/* What each instruction wants of the values that it takes, and what it gives. */
#include "il/types/perishables.h"

#define OBJECT cc_il_primitive(CC_ELEMENT_OBJECT)
#define NATIVE cc_il_primitive(CC_ELEMENT_NINT)

static uint32_t token_of(const cc_il_typer *t)
{
    return (uint32_t)t->step->instruction.operand;
}

static const cc_il_form *operand_type(cc_il_typer *t)
{
    return cc_il_form_of(&t->pool, token_of(t), &t->frame.scope);
}

static void apply_variable(cc_il_typer *t, cc_il_raw_instruction full)
{
    bool is_local = full.opcode >= CC_IL_LDLOC;
    const cc_il_form *type = cc_il_variable_of(&t->frame, full);
    if (full.opcode == CC_IL_LDARG || full.opcode == CC_IL_LDLOC)
        cc_il_push(t, type);
    else if (full.opcode == CC_IL_LDARGA || full.opcode == CC_IL_LDLOCA)
        cc_il_push(t, cc_il_pointer_to(&t->pool, type, true));
    else
        cc_il_take_value(t, type, is_local ? "local" : "argument", full.operand);
}

static const cc_il_step *constraint_of(const cc_il_step *step)
{
    while (step->prefixed) {
        if ((--step)->instruction.opcode == CC_IL_CONSTRAINED)
            return step;
    }
    return NULL;
}

static void take_this(cc_il_typer *t, const cc_il_callee *callee)
{
    const cc_il_step *constraint = constraint_of(t->step);
    if (t->perishables && t->stack)
        cc_il_note_this(t, *t->stack);
    if (!constraint) {
        cc_il_take_value(t, cc_il_this_of(&t->pool, callee->owner), "`this`", CC_IL_NO_NUMBER);
        return;
    }
    const cc_il_form *type =
        cc_il_form_of(&t->pool, (uint32_t)constraint->instruction.operand, &t->frame.scope);
    cc_il_take_value(t, cc_il_pointer_to(&t->pool, type, false), "a constrained `this`",
                     CC_IL_NO_NUMBER);
}

static void apply_call(cc_il_typer *t, cc_il_opcode opcode)
{
    cc_il_callee callee = cc_il_read_callee(&t->pool, token_of(t), &t->frame.scope);
    bool has_this = callee.has_hidden_this && opcode != CC_IL_NEWOBJ;
    if (opcode == CC_IL_CALLI)
        cc_il_take_value(t, NATIVE, "the function", CC_IL_NO_NUMBER);
    for (int32_t i = t->step->pops - has_this - (opcode == CC_IL_CALLI); i > 0; i--) {
        cc_il_need need = {cc_il_form_at(callee.parameters, (uint32_t)i - 1), .role = "parameter",
                           .number = i};
        cc_il_check_value(t, cc_il_pop(t), need, CC_IL_USE_ARGUMENT);
    }
    if (has_this)
        take_this(t, &callee);
    if (t->perishables && t->step->awaits)
        cc_il_check_stack_at_await(t);
    if (t->step->pushes > 0)
        cc_il_push(t, opcode == CC_IL_NEWOBJ ? callee.owner : callee.result);
}

static const cc_il_form *handle_of(cc_il_typer *t)
{
    cc_il_row row;
    uint32_t table = CC_TOKEN_TABLE(token_of(t));
    if (table == CC_TABLE_TYPE_DEF || table == CC_TABLE_TYPE_REF || table == CC_TABLE_TYPE_SPEC)
        return cc_il_core_struct(&t->pool, "System.RuntimeTypeHandle");
    if (cc_il_get_row(t->pool.checker, token_of(t), &row) != CC_IL_ANSWER_YES ||
        row.signature_size == 0)
        return &cc_il_unknown;
    return cc_il_core_struct(&t->pool, *row.signature == CC_SIG_FIELD
                                           ? "System.RuntimeFieldHandle"
                                           : "System.RuntimeMethodHandle");
}

static void apply_with_type(cc_il_typer *t, cc_il_opcode opcode, const cc_il_form *type)
{
    cc_il_pool *pool = &t->pool;
    switch (opcode) {
    case CC_IL_BOX:
        cc_il_check_value(t, cc_il_pop(t), (cc_il_need){.form = type}, CC_IL_USE_BOX);
        cc_il_push(t, type->kind == CC_IL_KIND_OBJECT ? type : OBJECT);
        break;
    case CC_IL_CASTCLASS:
    case CC_IL_ISINST:
        cc_il_take_value(t, OBJECT, NULL, CC_IL_NO_NUMBER);
        cc_il_push(t, type->kind == CC_IL_KIND_OBJECT ? type : OBJECT);
        break;
    case CC_IL_UNBOX:
    case CC_IL_UNBOX_ANY:
        cc_il_take_value(t, OBJECT, NULL, CC_IL_NO_NUMBER);
        cc_il_push(t, opcode == CC_IL_UNBOX ? cc_il_pointer_to(pool, type, false) : type);
        break;
    case CC_IL_NEWARR:
        cc_il_take_integer(t, "the length");
        cc_il_push(t, cc_il_vector_of(pool, type));
        break;
    case CC_IL_REFANYVAL:
        cc_il_take_value(t, cc_il_core_struct(pool, "System.TypedReference"), NULL,
                         CC_IL_NO_NUMBER);
        cc_il_push(t, cc_il_pointer_to(pool, type, false));
        break;
    case CC_IL_SIZEOF:
        cc_il_push(t, cc_il_primitive(CC_ELEMENT_UINT32));
        break;
    default:
        cc_il_apply_access_as(t, opcode, type);
    }
}

static void apply_plain(cc_il_typer *t, cc_il_opcode opcode)
{
    switch (opcode) {
    case CC_IL_DUP: {
        cc_il_slot copy = cc_il_drop(t);
        copy.copier = t->step;
        cc_il_push_slot(t, copy);
        cc_il_push_slot(t, copy);
        break;
    }
    case CC_IL_POP:
        cc_il_drop(t);
        break;
    case CC_IL_LDNULL:
        cc_il_push(t, &cc_il_null);
        break;
    case CC_IL_LDSTR:
        cc_il_push(t, cc_il_primitive(CC_ELEMENT_STRING));
        break;
    case CC_IL_LDTOKEN:
        cc_il_push(t, handle_of(t));
        break;
    case CC_IL_RET:
        if (t->step->pops > 0) {
            cc_il_note_exit(t, true);
            cc_il_take_result(t);
        }
        break;
    case CC_IL_LEAVE:
        cc_il_count_check(t->pool.checker, CC_IL_DEFECT_RESULT_DROPPED);
        cc_il_note_exit(t, false);
        t->stack = NULL;
        break;
    case CC_IL_THROW:
        cc_il_take_value(t, OBJECT, NULL, CC_IL_NO_NUMBER);
        break;
    case CC_IL_LDLEN:
    case CC_IL_LDVIRTFTN:
        cc_il_take_value(t, OBJECT, NULL, CC_IL_NO_NUMBER);
        cc_il_push(t, NATIVE);
        break;
    case CC_IL_LDFTN:
        cc_il_push(t, NATIVE);
        break;
    case CC_IL_LOCALLOC:
        cc_il_take_integer(t, "the size");
        cc_il_push(t, NATIVE);
        break;
    case CC_IL_SWITCH:
    case CC_IL_ENDFILTER:
        cc_il_take_integer(t, NULL);
        break;
    case CC_IL_REFANYTYPE:
        cc_il_take_value(t, cc_il_core_struct(&t->pool, "System.TypedReference"), NULL,
                         CC_IL_NO_NUMBER);
        cc_il_push(t, cc_il_core_struct(&t->pool, "System.RuntimeTypeHandle"));
        break;
    case CC_IL_ARGLIST: /* the JIT takes its handle for a struct or for a native int */
        cc_il_push(t, &cc_il_unknown);
        break;
    default:
        break;
    }
}

void cc_il_apply(cc_il_typer *t)
{
    cc_il_raw_instruction full = cc_il_spelt_out(&t->step->instruction);
    if (t->perishables)
        cc_il_note_instruction(t);
    if (t->step->pops == CC_IL_NOT_KNOWN)
        t->stack = NULL;
    else if (full.opcode >= CC_IL_LDARG && full.opcode <= CC_IL_STLOC)
        apply_variable(t, full);
    else if (full.info->flow == CC_IL_FLOW_CALL)
        apply_call(t, full.opcode);
    else if (full.info->operand == CC_IL_OPERAND_FIELD)
        cc_il_apply_field(t, full.opcode);
    else if (full.info->operand == CC_IL_OPERAND_TYPE)
        apply_with_type(t, full.opcode, operand_type(t));
    else if (!cc_il_apply_arithmetic(t) && !cc_il_apply_access(t, full.opcode))
        apply_plain(t, full.opcode);
}
