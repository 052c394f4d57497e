/* Bodies with the right number of values on the stack, and the wrong values. */
#include "faults/forgery.h"

#define INT32 CC_ELEMENT_INT32
#define OBJECT CC_ELEMENT_OBJECT

static mdToken type_named(const cc_forgery *f, const WCHAR *name)
{
    return cc_refer_to_type(f, 0, name);
}

static void box(cc_forgery *f, const WCHAR *name)
{
    mdToken type = type_named(f, name);
    CC_CODE(f, CC_IL_BOX, CC_U32(type));
}

/* Calls a helper that takes an object. */
static void pass_as_object(cc_forgery *f)
{
    mdToken helper = cc_refer_to_method(f, u"System.Convert", u"IsDBNull",
                                        CC_BYTES(0, 1, CC_ELEMENT_BOOL, OBJECT));
    CC_CODE(f, CC_IL_CALL, CC_U32(helper), CC_IL_POP);
}

static void argument_not_boxed(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDARG_0);
    if (cc_near_miss)
        box(f, u"System.Int32");
    pass_as_object(f);
    CC_CODE(f, CC_SUM, CC_IL_RET);
}

static void pointer_stored_as_object(cc_forgery *f)
{
    cc_set_locals(f, CC_BYTES(CC_SIG_LOCALS, 1, CC_WRONG_OR(OBJECT, CC_ELEMENT_NINT)));
    CC_CODE(f, CC_IL_LDARGA_S, 0, CC_IL_STLOC_0, CC_SUM, CC_IL_RET);
}

static void result_not_unboxed(cc_forgery *f)
{
    mdToken type = type_named(f, u"System.Int32");
    mdToken next =
        cc_refer_to_method(f, u"System.Convert", u"ToInt32", CC_BYTES(0, 1, INT32, INT32));
    CC_CODE(f, CC_SUM, CC_IL_BOX, CC_U32(type));
    if (cc_near_miss)
        CC_CODE(f, CC_IL_UNBOX_ANY, CC_U32(type));
    CC_CODE(f, CC_IL_CALL, CC_U32(next), CC_IL_RET);
}

static void byref_read_as_object(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDARGA_S, 0, CC_WRONG_OR(CC_IL_LDIND_REF, CC_IL_LDIND_U1), CC_IL_POP, CC_SUM,
            CC_IL_RET);
}

static void local_of_other_type(cc_forgery *f)
{
    cc_set_locals(f, CC_BYTES(CC_SIG_LOCALS, 1, CC_WRONG_OR(CC_ELEMENT_FLOAT64, CC_ELEMENT_NINT)));
    CC_CODE(f, CC_IL_LDARG_0, CC_IL_STLOC_0, CC_SUM, CC_IL_RET);
}

static void struct_for_another(cc_forgery *f)
{
    cc_buffer locals = {0};
    cc_buffer_append(&locals, CC_BYTES(CC_SIG_LOCALS, 2));
    cc_append_type(&locals, CC_ELEMENT_VALUETYPE, type_named(f, u"System.DateTime"));
    cc_append_type(
        &locals, CC_ELEMENT_VALUETYPE,
        type_named(f, CC_WRONG_OR(u"System.Threading.CancellationToken", u"System.TimeSpan")));
    cc_set_locals(f, (const uint8_t *)locals.data, locals.size);
    cc_buffer_free(&locals);
    CC_CODE(f, CC_IL_LDLOC_0, CC_IL_STLOC_1, CC_SUM, CC_IL_RET);
}

static void one_path_not_boxed(cc_forgery *f)
{
    enum {
        BOX_SIZE = 5
    };
    mdToken type = type_named(f, u"System.Int32");
    CC_CODE(f, CC_IL_LDARG_0, CC_IL_DUP, CC_IL_BRTRUE_S, 2 + BOX_SIZE, CC_IL_BOX, CC_U32(type),
            CC_IL_BR_S, CC_WRONG_OR(0, 2));
    if (cc_near_miss)
        CC_CODE(f, CC_IL_POP, CC_IL_LDNULL);
    pass_as_object(f);
    CC_CODE(f, CC_SUM, CC_IL_RET);
}

/* The wrapper has two returns, and `ending` is that of the one for a negative second argument. */
static void wrap_sum(cc_forgery *f, const uint8_t *ending, size_t size)
{
    enum {
        SUM_SIZE = 3
    };
    cc_set_locals(f, CC_BYTES(CC_SIG_LOCALS, 1, INT32));
    CC_CODE(f, CC_IL_LDARG_1, CC_IL_LDC_I4_0, CC_IL_BLT_S, SUM_SIZE + 3, CC_SUM, CC_IL_STLOC_0,
            CC_IL_LEAVE_S, (uint8_t)(SUM_SIZE + size + 1), CC_SUM);
    cc_buffer_append(&f->code, ending, size);
    uint32_t end = (uint32_t)f->code.size;
    CC_CODE(f, CC_IL_ENDFINALLY, CC_IL_LDLOC_0, CC_IL_RET);
    cc_add_finally(f, 0, end, end, end + 1);
}

static void result_not_stored(cc_forgery *f)
{
    if (cc_near_miss)
        wrap_sum(f, CC_BYTES(CC_IL_DUP, CC_IL_STLOC_0, CC_IL_LEAVE_S, 1));
    else
        wrap_sum(f, CC_BYTES(CC_IL_LEAVE_S, 1));
}

static void result_stored_after_leave(cc_forgery *f)
{
    if (cc_near_miss)
        wrap_sum(f, CC_BYTES(CC_IL_STLOC_0, CC_IL_LDARG_0, CC_IL_LEAVE_S, 1));
    else
        wrap_sum(f, CC_BYTES(CC_IL_LEAVE_S, 4, CC_IL_STLOC_0, CC_IL_LEAVE_S, 1));
}

static const cc_fault faults[] = {
    {"argument-not-boxed", .forge = argument_not_boxed},
    {"pointer-stored-as-object", .forge = pointer_stored_as_object},
    {"result-not-unboxed", .forge = result_not_unboxed},
    {"byref-read-as-object", .forge = byref_read_as_object},
    {"local-of-other-type", .forge = local_of_other_type},
    {"struct-for-another", .forge = struct_for_another},
    {"one-path-not-boxed", .forge = one_path_not_boxed},
    {"result-not-stored", .forge = result_not_stored},
    {"result-stored-after-leave", .forge = result_stored_after_leave},
    {0},
};
CC_REGISTER_FAULTS(faults)
