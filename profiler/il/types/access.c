/* Loads and stores: through addresses, in arrays and in fields. */
#include "il/types/stack.h"

#define OBJECT cc_il_primitive(CC_ELEMENT_OBJECT)
#define NATIVE cc_il_primitive(CC_ELEMENT_NINT)

static void check_address(cc_il_typer *t, cc_il_slot got, const cc_il_form *accessed, bool writes)
{
    cc_il_fit fit = cc_il_fit_address(&t->pool, got.form, accessed, writes);
    if (fit == CC_IL_FITS)
        return;
    cc_il_need need = {cc_il_pointer_to(&t->pool, accessed, false), .role = "the address",
                       .number = CC_IL_NO_NUMBER};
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
    if (cc_il_check_value(t, value,
                          (cc_il_need){type, .role = "the value", .number = CC_IL_NO_NUMBER},
                          CC_IL_USE_STORE))
        check_address(t, address, clears ? NATIVE : type, true);
}

/* Takes an index and an array. Returns the type of the element. */
static const cc_il_form *take_element(cc_il_typer *t, const cc_il_form *accessed)
{
    cc_il_take_integer(t, "the index");
    cc_il_slot array = cc_il_pop(t);
    cc_il_need need = {OBJECT, .role = "the array", .number = CC_IL_NO_NUMBER};
    if (!cc_il_check_value(t, array, need, CC_IL_USE_STORE))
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
    cc_il_take_value(t, type, "the element", CC_IL_NO_NUMBER);
    take_element(t, type);
}

static void apply_block(cc_il_typer *t, bool copies)
{
    cc_il_take_integer(t, "the size");
    if (copies)
        take_address(t, &cc_il_unknown, false);
    else
        cc_il_take_integer(t, "the value");
    take_address(t, &cc_il_unknown, true);
}

bool cc_il_apply_access(cc_il_typer *t, cc_il_opcode opcode)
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
    else if (opcode == CC_IL_CPBLK || opcode == CC_IL_INITBLK)
        apply_block(t, opcode == CC_IL_CPBLK);
    else
        return false;
    return true;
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
                       .role = "the instance", .number = CC_IL_NO_NUMBER};
    if (!may_point_to_instance)
        cc_il_check_value(t, got, need, CC_IL_USE_STORE);
    return is_address ? NATIVE : kind == CC_IL_KIND_UNKNOWN ? got.form : NULL;
}

void cc_il_apply_field(cc_il_typer *t, cc_il_opcode opcode)
{
    cc_il_field field =
        cc_il_read_field(&t->pool, (uint32_t)t->step->instruction.operand, &t->frame.scope);
    if (opcode == CC_IL_STFLD || opcode == CC_IL_STSFLD)
        cc_il_take_value(t, field.type, "the field's value", CC_IL_NO_NUMBER);
    const cc_il_form *address = opcode <= CC_IL_STFLD ? take_instance(t, field) : NULL;
    if (opcode == CC_IL_LDFLD || opcode == CC_IL_LDSFLD)
        cc_il_push(t, field.type);
    else if (opcode == CC_IL_LDFLDA || opcode == CC_IL_LDSFLDA)
        cc_il_push(t, address ? address : cc_il_pointer_to(&t->pool, field.type, false));
}

void cc_il_apply_access_as(cc_il_typer *t, cc_il_opcode opcode, const cc_il_form *type)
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
    default:
        break;
    }
}
