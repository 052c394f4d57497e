/* Bodies and signatures that misuse metadata. */
#include "faults/forgery.h"

enum {
    INT32 = 0x08,
    NO_TYPE = 0x17
};

static void locals_not_extended(cc_forgery *f)
{
    if (cc_near_miss)
        cc_set_locals(f, CC_BYTES(CC_SIG_LOCALS, 1, INT32));
    CC_CODE(f, CC_SUM, CC_IL_STLOC_0, CC_IL_LDLOC_0, CC_IL_RET);
}

static void this_of_static_method(cc_forgery *f)
{
    CC_CODE(f, CC_IL_LDARG_S, CC_WRONG_OR(2, 1), CC_IL_POP, CC_SUM, CC_IL_RET);
}

static void foreign_token(cc_forgery *f)
{
    mdToken own = cc_refer_to_method(f, u"System.Math", u"Abs", CC_BYTES(0, 1, INT32, INT32));
    mdToken helper = CC_WRONG_OR(own + 10000, own);
    CC_CODE(f, CC_IL_LDARG_0, CC_IL_CALL, CC_U32(helper), CC_IL_POP, CC_SUM, CC_IL_RET);
}

static void locals_miscounted(cc_forgery *f)
{
    cc_set_locals(f, CC_BYTES(CC_SIG_LOCALS, CC_WRONG_OR(2, 1), INT32));

    /* The runtime takes the byte after the signature for the missing type. That would be heap
     * garbage; this makes it the length of another signature, which as a type is invalid. */
    uint8_t neighbour[NO_TYPE] = {CC_SIG_LOCALS, NO_TYPE - 2};
    memset(neighbour + 2, INT32, sizeof neighbour - 2);
    mdToken unused;
    CC_CALL(f->emit, GetTokenFromSig, neighbour, sizeof neighbour, &unused);

    CC_CODE(f, CC_SUM, CC_IL_STLOC_0, CC_IL_LDLOC_0, CC_IL_RET);
}

static void declare_local(cc_forgery *f, uint8_t element, mdToken type)
{
    cc_buffer locals = {0};
    cc_buffer_append(&locals, CC_BYTES(CC_SIG_LOCALS, 1));
    cc_append_type(&locals, element, type);
    cc_set_locals(f, (const uint8_t *)locals.data, locals.size);
    cc_buffer_free(&locals);
}

static void struct_marked_as_class(cc_forgery *f)
{
    declare_local(f, CC_WRONG_OR(CC_ELEMENT_CLASS, CC_ELEMENT_VALUETYPE),
                  cc_refer_to_type(f, 0, u"System.DateTime"));
    CC_CODE(f, CC_IL_LDLOC_0, CC_IL_POP, CC_SUM, CC_IL_RET);
}

/* A ref struct that is nested in a forwarded type. */
static mdToken nested_ref_struct(const cc_forgery *f)
{
    return cc_refer_to_type(f, cc_refer_to_type(f, 0, u"System.Text.Unicode.Utf8"),
                            u"TryWriteInterpolatedStringHandler");
}

static void box_ref_struct(cc_forgery *f)
{
    mdToken type = CC_WRONG_OR(nested_ref_struct(f), cc_refer_to_type(f, 0, u"System.DateTime"));
    declare_local(f, CC_ELEMENT_VALUETYPE, type);
    CC_CODE(f, CC_IL_LDLOC_0, CC_IL_BOX, CC_U32(type), CC_IL_POP, CC_SUM, CC_IL_RET);
}

static void box_ref_struct_before_null(cc_forgery *f)
{
    enum {
        BOOLEAN = 0x02
    };
    mdToken type = nested_ref_struct(f);
    mdToken compare =
        cc_refer_to_method(f, u"System.Object", u"ReferenceEquals",
                           CC_BYTES(0, 2, BOOLEAN, CC_ELEMENT_OBJECT, CC_ELEMENT_OBJECT));
    declare_local(f, CC_ELEMENT_VALUETYPE, type);
    CC_CODE(f, CC_IL_LDLOC_0, CC_IL_BOX, CC_U32(type));
    if (cc_near_miss)
        CC_CODE(f, CC_IL_ISINST, CC_U32(type), CC_IL_BRTRUE_S, 0);
    else
        CC_CODE(f, CC_IL_LDNULL, CC_IL_CALL, CC_U32(compare), CC_IL_POP);
    CC_CODE(f, CC_SUM, CC_IL_RET);
}

static void box_ref_struct_before_join(cc_forgery *f)
{
    mdToken type = nested_ref_struct(f);
    declare_local(f, CC_ELEMENT_VALUETYPE, type);
    CC_CODE(f, CC_IL_LDNULL, CC_IL_LDARG_0, CC_IL_BRFALSE_S, CC_WRONG_OR(7, 10), CC_IL_POP,
            CC_IL_LDLOC_0, CC_IL_BOX, CC_U32(type));
    if (cc_near_miss)
        CC_CODE(f, CC_IL_BRTRUE_S, 0, CC_IL_LDNULL);
    CC_CODE(f, CC_IL_BRTRUE_S, 0, CC_SUM, CC_IL_RET);
}

static void ref_struct_to_string(cc_forgery *f)
{
    mdToken type =
        CC_WRONG_OR(nested_ref_struct(f),
                    cc_refer_to_type(
                        f, 0, u"System.Runtime.CompilerServices.DefaultInterpolatedStringHandler"));
    mdToken method = cc_refer_to_method(f, u"System.Object", u"ToString",
                                        CC_BYTES(CC_SIG_HAS_THIS, 0, CC_ELEMENT_STRING));
    declare_local(f, CC_ELEMENT_VALUETYPE, type);
    CC_CODE(f, CC_IL_LDLOCA_S, 0, CC_LONG(CC_IL_CONSTRAINED), CC_U32(type), CC_IL_CALLVIRT,
            CC_U32(method), CC_IL_POP, CC_SUM, CC_IL_RET);
}

static bool has_allows_ref_struct(void)
{
    uint16_t major = 0;
    CC_CALL(cc_runtime, GetRuntimeInformation, NULL, NULL, &major, NULL, NULL, NULL, 0, NULL, NULL);
    return major >= 9;
}

static void ref_struct_argument(cc_forgery *f)
{
    cc_buffer type = {0};
    cc_buffer_append(&type, CC_BYTES(CC_ELEMENT_GENERIC));
    cc_append_type(&type, CC_ELEMENT_CLASS,
                   cc_refer_to_type(f, 0, CC_WRONG_OR(u"System.Tuple`1", u"System.Action`1")));
    cc_il_append_number(&type, 1);
    bool plain = cc_near_miss && !has_allows_ref_struct();
    cc_append_type(&type, CC_ELEMENT_VALUETYPE,
                   plain ? cc_refer_to_type(f, 0, u"System.DateTime") : nested_ref_struct(f));
    mdToken token = 0;
    CC_CALL(f->emit, GetTokenFromTypeSpec, (const uint8_t *)type.data, (uint32_t)type.size, &token);
    cc_buffer_free(&type);
    CC_CODE(f, CC_IL_LDTOKEN, CC_U32(token), CC_IL_POP, CC_SUM, CC_IL_RET);
}

static const cc_fault faults[] = {
    {"locals-not-extended", .forge = locals_not_extended},
    {"this-of-static-method", .forge = this_of_static_method},
    {"foreign-token", .forge = foreign_token},
    {"locals-miscounted", .forge = locals_miscounted},
    {"struct-marked-as-class", .forge = struct_marked_as_class},
    {"box-ref-struct", .forge = box_ref_struct},
    {"box-ref-struct-before-null", .forge = box_ref_struct_before_null},
    {"box-ref-struct-before-join", .forge = box_ref_struct_before_join},
    {"ref-struct-to-string", .forge = ref_struct_to_string},
    {"ref-struct-argument", .forge = ref_struct_argument},
    {0},
};
CC_REGISTER_FAULTS(faults)
