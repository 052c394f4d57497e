/* What each instruction wants of the values that it takes, and what it gives. */
#include "il/types/stack.h"

#define OBJECT cc_il_primitive(CC_ELEMENT_OBJECT)
#define NATIVE cc_il_primitive(CC_ELEMENT_NINT)

enum {
    NO_NUMBER = -1
};

static uint32_t token_of(const cc_il_typer *t)
{
    return (uint32_t)t->step->instruction.operand;
}

static const cc_il_form *operand_type(cc_il_typer *t)
{
    return cc_il_form_of(&t->pool, token_of(t), &t->frame.scope);
}

static bool check(cc_il_typer *t, cc_il_slot got, cc_il_need need, cc_il_use use)
{
    cc_il_fit fit = cc_il_fit_value(&t->pool, got.form, need.form, use);
    cc_il_report_misfit(t, fit, got, need);
    return fit == CC_IL_FITS;
}

static void take(cc_il_typer *t, const cc_il_form *wanted, const char *role, int64_t number)
{
    check(t, cc_il_pop(t), (cc_il_need){wanted, .role = role, .number = number}, CC_IL_USE_STORE);
}

/* An index, a count or a size. */
static void take_integer(cc_il_typer *t, const char *role)
{
    cc_il_slot got = cc_il_pop(t);
    cc_il_kind kind = got.form->kind;
    if (kind >= CC_IL_KIND_FLOAT && kind <= CC_IL_KIND_STRUCT && !got.form->is_zero)
        cc_il_report_misfit(t, CC_IL_WRONG, got,
                            (cc_il_need){NATIVE, "an integer", role, .number = NO_NUMBER});
}

static void check_address(cc_il_typer *t, cc_il_slot got, const cc_il_form *accessed, bool writes)
{
    cc_il_fit fit = cc_il_fit_address(&t->pool, got.form, accessed, writes);
    if (fit == CC_IL_FITS)
        return;
    cc_il_need need = {cc_il_pointer_to(&t->pool, accessed, false), .role = "the address",
                       .number = NO_NUMBER};
    need.advice =
        got.form->kind == CC_IL_KIND_POINTER
            ? "Use `ldobj` or `stobj` with the type that the pointer points to."
            : "This is a value, not an address. Only a byref argument, or the `this` of a "
              "struct, is to be dereferenced; `unbox` gives the address of a boxed value.";
    cc_il_report_misfit(t, fit, got, need);
}

static void take_address(cc_il_typer *t, const cc_il_form *accessed, bool writes)
{
    check_address(t, cc_il_pop(t), accessed, writes);
}

static void load_indirect(cc_il_typer *t, const cc_il_form *type)
{
    cc_il_slot address = cc_il_pop(t);
    check_address(t, address, type, false);
    const cc_il_form *held = cc_il_inner(address.form);
    bool knows_more = address.form->kind == CC_IL_KIND_POINTER && type == OBJECT &&
                      held->kind == CC_IL_KIND_OBJECT;
    cc_il_push(t, knows_more ? held : type);
}

static void store_indirect(cc_il_typer *t, const cc_il_form *type)
{
    cc_il_slot value = cc_il_pop(t), address = cc_il_pop(t);
    /* A zero is the same bits whatever the memory holds. */
    bool clears = value.form->is_zero && type->kind == CC_IL_KIND_OBJECT;
    if (check(t, value, (cc_il_need){type, .role = "the value", .number = NO_NUMBER},
              CC_IL_USE_STORE))
        check_address(t, address, clears ? NATIVE : type, true);
}

/* Takes an index and an array. Returns the type of the element. */
static const cc_il_form *take_element(cc_il_typer *t, const cc_il_form *accessed)
{
    take_integer(t, "the index");
    cc_il_slot array = cc_il_pop(t);
    cc_il_need need = {OBJECT, .role = "the array", .number = NO_NUMBER};
    if (!check(t, array, need, CC_IL_USE_STORE))
        return accessed;
    const cc_il_form *element = cc_il_inner(array.form);
    cc_il_fit fit = cc_il_fit_element(&t->pool, element, accessed);
    if (fit != CC_IL_FITS) {
        need.form = cc_il_vector_of(&t->pool, accessed);
        need.advice = "Use `ldelem` or `stelem` with the type of the array's elements.";
        cc_il_report_misfit(t, fit, array, need);
    }
    return accessed == OBJECT && element->kind == CC_IL_KIND_OBJECT ? element : accessed;
}

static void store_element(cc_il_typer *t, const cc_il_form *type)
{
    take(t, type, "the element", NO_NUMBER);
    take_element(t, type);
}

/* The loads and stores whose opcode names their type. */
static bool apply_typed_access(cc_il_typer *t, cc_il_opcode opcode)
{
    static const uint8_t loads[] = {CC_ELEMENT_INT8,    CC_ELEMENT_UINT8, CC_ELEMENT_INT16,
                                    CC_ELEMENT_UINT16,  CC_ELEMENT_INT32, CC_ELEMENT_UINT32,
                                    CC_ELEMENT_INT64,   CC_ELEMENT_NINT,  CC_ELEMENT_FLOAT32,
                                    CC_ELEMENT_FLOAT64, CC_ELEMENT_OBJECT};
    static const uint8_t stores[] = {CC_ELEMENT_NINT,    CC_ELEMENT_INT8,  CC_ELEMENT_INT16,
                                     CC_ELEMENT_INT32,   CC_ELEMENT_INT64, CC_ELEMENT_FLOAT32,
                                     CC_ELEMENT_FLOAT64, CC_ELEMENT_OBJECT};
    if (opcode >= CC_IL_LDIND_I1 && opcode <= CC_IL_LDIND_REF)
        load_indirect(t, cc_il_primitive(loads[opcode - CC_IL_LDIND_I1]));
    else if (opcode >= CC_IL_STIND_I1 && opcode <= CC_IL_STIND_R8)
        store_indirect(t, cc_il_primitive(stores[opcode - CC_IL_STIND_REF]));
    else if (opcode == CC_IL_STIND_REF || opcode == CC_IL_STIND_I)
        store_indirect(t, opcode == CC_IL_STIND_I ? NATIVE : OBJECT);
    else if (opcode >= CC_IL_LDELEM_I1 && opcode <= CC_IL_LDELEM_REF)
        cc_il_push(t, take_element(t, cc_il_primitive(loads[opcode - CC_IL_LDELEM_I1])));
    else if (opcode >= CC_IL_STELEM_I && opcode <= CC_IL_STELEM_REF)
        store_element(t, cc_il_primitive(stores[opcode - CC_IL_STELEM_I]));
    else
        return false;
    return true;
}

static void apply_variable(cc_il_typer *t, cc_il_raw_instruction full)
{
    const cc_il_frame *frame = &t->frame;
    uint64_t index = (uint64_t)full.operand;
    bool is_local = full.opcode >= CC_IL_LDLOC;
    const cc_il_form *type = is_local ? cc_il_form_at(frame->locals, index)
                             : frame->self && index == 0
                                 ? frame->self
                                 : cc_il_form_at(frame->parameters, index - (frame->self != NULL));
    if (full.opcode == CC_IL_LDARG || full.opcode == CC_IL_LDLOC)
        cc_il_push(t, type);
    else if (full.opcode == CC_IL_LDARGA || full.opcode == CC_IL_LDLOCA)
        cc_il_push(t, cc_il_pointer_to(&t->pool, type, true));
    else
        take(t, type, is_local ? "local" : "argument", full.operand);
}

/* Returns what the field's address is: a native int if the instance was one. */
static const cc_il_form *take_instance(cc_il_typer *t, cc_il_field field)
{
    cc_il_slot got = cc_il_pop(t);
    cc_il_kind kind = got.form->kind;
    bool is_address = kind == CC_IL_KIND_NATIVE || kind == CC_IL_KIND_INT64;
    /* The JIT only adds the field's offset, which is right for any pointer to the instance. */
    bool may_point_to_instance =
        is_address || (kind == CC_IL_KIND_POINTER && field.owner->kind == CC_IL_KIND_OBJECT &&
                       cc_il_inner(got.form)->kind == CC_IL_KIND_UNKNOWN);
    bool by_value = t->step->instruction.opcode == CC_IL_LDFLD && kind != CC_IL_KIND_POINTER &&
                    kind != CC_IL_KIND_OBJECT;
    cc_il_need need = {by_value ? field.owner : cc_il_this_of(&t->pool, field.owner),
                       .role = "the instance", .number = NO_NUMBER};
    if (!may_point_to_instance)
        check(t, got, need, CC_IL_USE_STORE);
    return is_address ? NATIVE : kind == CC_IL_KIND_UNKNOWN ? got.form : NULL;
}

static void apply_field(cc_il_typer *t, cc_il_opcode opcode)
{
    cc_il_field field = cc_il_read_field(&t->pool, token_of(t), &t->frame.scope);
    if (opcode == CC_IL_STFLD || opcode == CC_IL_STSFLD)
        take(t, field.type, "the field's value", NO_NUMBER);
    const cc_il_form *address = opcode <= CC_IL_STFLD ? take_instance(t, field) : NULL;
    if (opcode == CC_IL_LDFLD || opcode == CC_IL_LDSFLD)
        cc_il_push(t, field.type);
    else if (opcode == CC_IL_LDFLDA || opcode == CC_IL_LDSFLDA)
        cc_il_push(t, address ? address : cc_il_pointer_to(&t->pool, field.type, false));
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
    if (!constraint) {
        take(t, cc_il_this_of(&t->pool, callee->owner), "`this`", NO_NUMBER);
        return;
    }
    const cc_il_form *type =
        cc_il_form_of(&t->pool, (uint32_t)constraint->instruction.operand, &t->frame.scope);
    take(t, cc_il_pointer_to(&t->pool, type, false), "a constrained `this`", NO_NUMBER);
}

static void apply_call(cc_il_typer *t, cc_il_opcode opcode)
{
    cc_il_callee callee = cc_il_read_callee(&t->pool, token_of(t), &t->frame.scope);
    bool has_this = callee.has_hidden_this && opcode != CC_IL_NEWOBJ;
    if (opcode == CC_IL_CALLI)
        take(t, NATIVE, "the function", NO_NUMBER);
    for (int32_t i = t->step->pops - has_this - (opcode == CC_IL_CALLI); i > 0; i--) {
        cc_il_need need = {cc_il_form_at(callee.parameters, (uint32_t)i - 1), .role = "parameter",
                           .number = i};
        check(t, cc_il_pop(t), need, CC_IL_USE_ARGUMENT);
    }
    if (has_this)
        take_this(t, &callee);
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
    case CC_IL_LDOBJ:
        load_indirect(t, type);
        break;
    case CC_IL_STOBJ:
        store_indirect(t, type);
        break;
    case CC_IL_CPOBJ:
        take_address(t, type, false);
        take_address(t, type, true);
        break;
    case CC_IL_INITOBJ:
        take_address(t, type->kind == CC_IL_KIND_OBJECT ? NATIVE : type, true);
        break;
    case CC_IL_BOX:
        check(t, cc_il_pop(t), (cc_il_need){.form = type}, CC_IL_USE_BOX);
        cc_il_push(t, type->kind == CC_IL_KIND_OBJECT ? type : OBJECT);
        break;
    case CC_IL_CASTCLASS:
    case CC_IL_ISINST:
        take(t, OBJECT, NULL, NO_NUMBER);
        cc_il_push(t, type->kind == CC_IL_KIND_OBJECT ? type : OBJECT);
        break;
    case CC_IL_UNBOX:
    case CC_IL_UNBOX_ANY:
        take(t, OBJECT, NULL, NO_NUMBER);
        cc_il_push(t, opcode == CC_IL_UNBOX ? cc_il_pointer_to(pool, type, false) : type);
        break;
    case CC_IL_NEWARR:
        take_integer(t, "the length");
        cc_il_push(t, cc_il_vector_of(pool, type));
        break;
    case CC_IL_LDELEMA:
        cc_il_push(t, cc_il_pointer_to(pool, take_element(t, type), false));
        break;
    case CC_IL_LDELEM:
        cc_il_push(t, take_element(t, type));
        break;
    case CC_IL_STELEM:
        store_element(t, type);
        break;
    case CC_IL_MKREFANY:
        take_address(t, type, false);
        cc_il_push(t, cc_il_core_struct(pool, "System.TypedReference"));
        break;
    case CC_IL_REFANYVAL:
        take(t, cc_il_core_struct(pool, "System.TypedReference"), NULL, NO_NUMBER);
        cc_il_push(t, cc_il_pointer_to(pool, type, false));
        break;
    case CC_IL_SIZEOF:
        cc_il_push(t, cc_il_primitive(CC_ELEMENT_UINT32));
        break;
    default:
        break;
    }
}

static void note_exit(cc_il_typer *t, bool returned)
{
    const cc_il_slot *top = t->stack;
    if (!top || !top->source || top->below)
        return;
    cc_il_opcode opcode = cc_il_spelt_out(&top->source->instruction).opcode;
    cc_il_exit exit = {cc_il_meaning(&top->source->instruction), t->step->instruction.offset,
                       returned,
                       opcode == CC_IL_LDLOC || opcode == CC_IL_LDARG ||
                           (opcode >= CC_IL_LDNULL && opcode <= CC_IL_LDC_R8)};
    /* The other copy may have been kept, and what follows the `dup` says where. */
    const cc_il_step *user = top->copier ? cc_il_step_after(t->pool.checker, top->copier) : NULL;
    if (user)
        exit.origin = cc_mix(exit.origin, cc_il_meaning(&user->instruction));
    cc_buffer_append(&t->pool.checker->report->exits, &exit, sizeof exit);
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
            note_exit(t, true);
            take(t, t->frame.result, "the result", NO_NUMBER);
        }
        break;
    case CC_IL_LEAVE:
        cc_il_count_check(t->pool.checker, CC_IL_DEFECT_RESULT_DROPPED);
        note_exit(t, false);
        t->stack = NULL;
        break;
    case CC_IL_THROW:
        take(t, OBJECT, NULL, NO_NUMBER);
        break;
    case CC_IL_LDLEN:
    case CC_IL_LDVIRTFTN:
        take(t, OBJECT, NULL, NO_NUMBER);
        cc_il_push(t, NATIVE);
        break;
    case CC_IL_LDFTN:
        cc_il_push(t, NATIVE);
        break;
    case CC_IL_LOCALLOC:
        take_integer(t, "the size");
        cc_il_push(t, NATIVE);
        break;
    case CC_IL_SWITCH:
    case CC_IL_ENDFILTER:
        take_integer(t, NULL);
        break;
    case CC_IL_CPBLK:
    case CC_IL_INITBLK:
        take_integer(t, "the size");
        if (opcode == CC_IL_CPBLK)
            take_address(t, &cc_il_unknown, false);
        else
            take_integer(t, "the value");
        take_address(t, &cc_il_unknown, true);
        break;
    case CC_IL_REFANYTYPE:
        take(t, cc_il_core_struct(&t->pool, "System.TypedReference"), NULL, NO_NUMBER);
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
    if (t->step->pops == CC_IL_NOT_KNOWN)
        t->stack = NULL;
    else if (full.opcode >= CC_IL_LDARG && full.opcode <= CC_IL_STLOC)
        apply_variable(t, full);
    else if (full.info->flow == CC_IL_FLOW_CALL)
        apply_call(t, full.opcode);
    else if (full.info->operand == CC_IL_OPERAND_FIELD)
        apply_field(t, full.opcode);
    else if (full.info->operand == CC_IL_OPERAND_TYPE)
        apply_with_type(t, full.opcode, operand_type(t));
    else if (!cc_il_apply_arithmetic(t) && !apply_typed_access(t, full.opcode))
        apply_plain(t, full.opcode);
}
