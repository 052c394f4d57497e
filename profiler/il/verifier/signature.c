/* The grammar of signature blobs, and what their types must be. It stops at the first defect. */
#include "il/blob.h"
#include "il/verifier/checker.h"

/* What may stand in a place, beyond the types that may stand anywhere. */
enum {
    ALLOW_VOID = 1,
    ALLOW_BYREF = 2,
    ALLOW_PINNED = 4,
    ALLOW_POINTER = 8,
    AS_PARAMETER = ALLOW_BYREF | ALLOW_POINTER,
    AS_RESULT = AS_PARAMETER | ALLOW_VOID
};

typedef struct reader {
    const cc_il_checker *checker;
    const cc_il_step *step;
    cc_il_blob blob;
    size_t size;
    cc_il_generics generics;
    unsigned depth;
    bool flagged;
} reader;

#define FLAG(r, kind, ...)                                                                         \
    do {                                                                                           \
        if (!(r)->blob.failed) {                                                                   \
            cc_il_flag((r)->checker, CC_IL_DEFECT_##kind, CC_IL_FATAL_IF_REACHED, (r)->step,       \
                       __VA_ARGS__);                                                               \
            (r)->flagged = (r)->blob.failed = true;                                                \
        }                                                                                          \
    } while (0)

static void check_type(reader *r, unsigned allowed);

static cc_il_answer allows_byref_like(const cc_il_checker *checker, uint32_t owner, uint32_t index)
{
    const cc_il_tables *tables = checker->tables;
    return tables && owner ? tables->allows_byref_like(tables->context, owner, index)
                           : CC_IL_ANSWER_UNKNOWN;
}

static cc_il_answer is_byref_like(const cc_il_checker *checker, cc_il_generics generics,
                                  cc_il_blob blob)
{
    cc_il_skip_modifiers(&blob);
    cc_il_accept(&blob, CC_ELEMENT_GENERIC);
    uint8_t element = cc_il_take_byte(&blob);
    if (element == CC_ELEMENT_TYPE_VARIABLE || element == CC_ELEMENT_METHOD_VARIABLE) {
        uint32_t owner = element == CC_ELEMENT_TYPE_VARIABLE ? generics.type : generics.method;
        bool may_be =
            allows_byref_like(checker, owner, cc_il_take_number(&blob)) == CC_IL_ANSWER_YES;
        return may_be ? CC_IL_ANSWER_UNKNOWN : CC_IL_ANSWER_NO;
    }
    cc_il_type type;
    bool is = element == CC_ELEMENT_BYREF || element == CC_ELEMENT_TYPEDREF ||
              (element == CC_ELEMENT_VALUETYPE &&
               cc_il_get_type(checker, cc_il_take_type_token(&blob), &type) && type.byref_like);
    return is ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO;
}

cc_il_answer cc_il_is_byref_like(const cc_il_checker *checker, const cc_il_row *type)
{
    return is_byref_like(checker, checker->generics,
                         (cc_il_blob){type->signature, .left = type->signature_size});
}

static uint32_t take_checked_token(reader *r)
{
    uint32_t token = cc_il_take_type_token(&r->blob);
    cc_il_row row;
    cc_il_count_check(r->checker, CC_IL_DEFECT_TOKEN);
    if (cc_il_get_row(r->checker, token, &row) == CC_IL_ANSWER_NO)
        FLAG(r, TOKEN, "a signature names the type 0x%08" PRIx32 ", which the module does not have",
             token);
    return token;
}

static void check_arguments(reader *r, uint32_t owner, int64_t expected)
{
    uint32_t count = cc_il_take_number(&r->blob);
    if (count == 0 || (expected != CC_IL_NOT_KNOWN && count != expected))
        FLAG(r, SIGNATURE, "a signature gives %s the wrong number of type arguments: %" PRIu32,
             cc_il_name_of(r->checker, owner).text, count);
    for (uint32_t i = 0; i < count && !r->blob.failed; i++) {
        cc_il_count_check(r->checker, CC_IL_DEFECT_BYREF_LIKE_ARGUMENT);
        cc_il_answer is = is_byref_like(r->checker, r->generics, r->blob);
        uint8_t element = cc_il_peek(&r->blob);
        if (element == CC_ELEMENT_BYREF || element == CC_ELEMENT_POINTER ||
            element == CC_ELEMENT_FUNCTION_POINTER || element == CC_ELEMENT_VOID)
            FLAG(r, BYREF_LIKE_ARGUMENT,
                 "type argument %" PRIu32 " of %s is a byref, a pointer or void", i,
                 cc_il_name_of(r->checker, owner).text);
        else if (is == CC_IL_ANSWER_YES &&
                 allows_byref_like(r->checker, owner, i) == CC_IL_ANSWER_NO)
            FLAG(r, BYREF_LIKE_ARGUMENT,
                 "type argument %" PRIu32 " of %s is byref-like, and the parameter lacks `allows "
                 "ref struct`",
                 i, cc_il_name_of(r->checker, owner).text);
        else if (is == CC_IL_ANSWER_UNKNOWN &&
                 allows_byref_like(r->checker, owner, i) == CC_IL_ANSWER_NO)
            cc_il_flag(r->checker, CC_IL_DEFECT_BYREF_LIKE_ARGUMENT, CC_IL_TOLERATED, r->step,
                       "type argument %" PRIu32 " of %s may be a ref struct, and the parameter "
                       "lacks `allows ref struct`",
                       i, cc_il_name_of(r->checker, owner).text);
        check_type(r, 0);
    }
}

static void check_named_type(reader *r, uint8_t element, bool instantiated)
{
    if (element != CC_ELEMENT_CLASS && element != CC_ELEMENT_VALUETYPE)
        FLAG(r, SIGNATURE, "a signature has 0x%02x at byte %zu, where a type must start", element,
             r->size - r->blob.left - 1);
    uint32_t token = take_checked_token(r);
    cc_il_type type = {0};
    bool known = !r->blob.failed && cc_il_get_type(r->checker, token, &type);
    if (CC_TOKEN_TABLE(token) == CC_TABLE_TYPE_SPEC)
        FLAG(r, SIGNATURE, "a signature names the TypeSpec 0x%08" PRIx32 " in place of its bytes",
             token);
    if (known && type.value_type != (element == CC_ELEMENT_VALUETYPE))
        FLAG(r, SIGNATURE, "a signature marks %s as %s", cc_il_name_of(r->checker, token).text,
             type.value_type ? "a class, and it is a value type" : "a value type, and it is not");
    if (instantiated)
        check_arguments(r, token, known ? (int64_t)type.parameters : CC_IL_NOT_KNOWN);
    else if (known && type.parameters > 0)
        FLAG(r, SIGNATURE, "a signature names the generic type %s with no type arguments",
             cc_il_name_of(r->checker, token).text);
}

static void check_variable(reader *r, const char *mark, const char *owner, int32_t count)
{
    uint32_t index = cc_il_take_number(&r->blob);
    if (count != CC_IL_NOT_KNOWN && index >= (uint32_t)count)
        FLAG(r, SIGNATURE,
             "a signature names %s%" PRIu32 ", and the %s has %" PRId32 " generic parameters", mark,
             index, owner, count);
}

static void check_result_and_parameters(reader *r, uint32_t count, bool may_vary)
{
    check_type(r, AS_RESULT);
    for (; count > 0 && !r->blob.failed; count--) {
        may_vary &= !(may_vary && cc_il_accept(&r->blob, CC_ELEMENT_SENTINEL));
        check_type(r, AS_PARAMETER);
    }
}

static void check_array_element(reader *r)
{
    if (is_byref_like(r->checker, r->generics, r->blob) == CC_IL_ANSWER_YES)
        FLAG(r, BYREF_LIKE_ARGUMENT, "a signature has an array of a byref-like type");
    check_type(r, ALLOW_POINTER);
}

static void require(reader *r, unsigned allowed, const char *what)
{
    if (!allowed)
        FLAG(r, SIGNATURE, "a signature has %s at byte %zu, where that is not allowed", what,
             r->size - r->blob.left - 1);
}

static void check_element(reader *r, uint8_t element, unsigned allowed)
{
    switch (element) {
    case CC_ELEMENT_VOID:
        require(r, allowed & ALLOW_VOID, "void");
        break;
    case CC_ELEMENT_BYREF:
        require(r, allowed & ALLOW_BYREF, "a byref");
        check_type(r, ALLOW_POINTER | ALLOW_VOID);
        break;
    case CC_ELEMENT_PINNED:
        require(r, allowed & ALLOW_PINNED, "pinned");
        check_type(r, AS_PARAMETER);
        break;
    case CC_ELEMENT_POINTER:
        require(r, allowed & ALLOW_POINTER, "a pointer");
        check_type(r, ALLOW_POINTER | ALLOW_VOID);
        break;
    case CC_ELEMENT_FUNCTION_POINTER:
        require(r, allowed & ALLOW_POINTER, "a function pointer");
        check_result_and_parameters(r, cc_il_take_method_head(&r->blob).parameters, true);
        break;
    case CC_ELEMENT_VECTOR:
        check_array_element(r);
        break;
    case CC_ELEMENT_ARRAY:
        check_array_element(r);
        cc_il_take_array_shape(&r->blob);
        break;
    case CC_ELEMENT_TYPE_VARIABLE:
        check_variable(r, "!", "type", r->generics.of_type);
        break;
    case CC_ELEMENT_METHOD_VARIABLE:
        check_variable(r, "!!", "method", r->generics.of_method);
        break;
    case CC_ELEMENT_GENERIC:
        check_named_type(r, cc_il_take_byte(&r->blob), true);
        break;
    case CC_ELEMENT_INTERNAL:
        cc_il_skip_bytes(&r->blob, sizeof(void *));
        break;
    default:
        if (!cc_il_is_primitive(element))
            check_named_type(r, element, false);
    }
}

static void check_type(reader *r, unsigned allowed)
{
    while (cc_il_accept(&r->blob, CC_ELEMENT_MODREQ) || cc_il_accept(&r->blob, CC_ELEMENT_MODOPT))
        take_checked_token(r);
    uint8_t element = cc_il_take_byte(&r->blob);
    /* Nothing forbids such nesting, so the rest goes unchecked and unreported. */
    if (r->depth == CC_SIG_MAX_DEPTH && !r->blob.failed)
        r->flagged = r->blob.failed = true;
    if (r->blob.failed)
        return;
    r->depth++;
    check_element(r, element, allowed);
    r->depth--;
}

static int64_t type_parameters_of(const cc_il_checker *checker, uint32_t method)
{
    cc_il_row row;
    cc_il_get_row(checker, method, &row);
    cc_il_blob blob = {row.signature, .left = row.signature_size};
    cc_il_method_head head = cc_il_take_method_head(&blob);
    return blob.failed ? CC_IL_NOT_KNOWN : (int64_t)head.type_parameters;
}

static bool may_start(cc_il_blob_kind kind, uint8_t first)
{
    unsigned low = first & CC_SIG_KIND_MASK;
    bool is_method = cc_il_is_method_kind(first);
    switch (kind) {
    case CC_IL_BLOB_STANDALONE:
        return is_method || low == CC_SIG_LOCALS || low == CC_SIG_FIELD;
    case CC_IL_BLOB_LOCALS:
        return low == CC_SIG_LOCALS;
    case CC_IL_BLOB_MEMBER:
        return is_method || low == CC_SIG_FIELD;
    case CC_IL_BLOB_FIELD:
        return low == CC_SIG_FIELD;
    case CC_IL_BLOB_PROPERTY:
        return low == CC_SIG_PROPERTY;
    case CC_IL_BLOB_INSTANTIATION:
        return low == CC_SIG_INSTANTIATION;
    default:
        return is_method;
    }
}

static void check_after_kind(reader *r, cc_il_blob_kind kind, uint32_t parent)
{
    uint8_t first = cc_il_peek(&r->blob);
    if (r->size > 0 && !may_start(kind, first))
        FLAG(r, SIGNATURE, "a signature starts with 0x%02x, which is the wrong kind for its use",
             first);
    if (cc_il_is_method_kind(first)) {
        cc_il_method_head head = cc_il_take_method_head(&r->blob);
        if (kind == CC_IL_BLOB_METHOD)
            r->generics.of_method = (int32_t)head.type_parameters;
        check_result_and_parameters(r, head.parameters, true);
        return;
    }
    switch (cc_il_take_byte(&r->blob) & CC_SIG_KIND_MASK) {
    case CC_SIG_LOCALS:
        for (uint32_t left = cc_il_take_number(&r->blob); left > 0 && !r->blob.failed; left--)
            check_type(r, AS_PARAMETER | ALLOW_PINNED);
        break;
    case CC_SIG_PROPERTY:
        check_result_and_parameters(r, cc_il_take_number(&r->blob), false);
        break;
    case CC_SIG_INSTANTIATION:
        check_arguments(r, parent, type_parameters_of(r->checker, parent));
        break;
    default:
        check_type(r, AS_PARAMETER);
    }
}

bool cc_il_check_blob(const cc_il_checker *checker, const cc_il_step *step, cc_il_blob_kind kind,
                      const cc_il_row *row)
{
    reader r = {checker,
                step,
                {row->signature, .left = row->signature_size},
                .size = row->signature_size,
                .generics = checker->generics};
    /* A member's signature speaks of its own type's parameters, not of its caller's. */
    if (kind == CC_IL_BLOB_MEMBER)
        r.generics = (cc_il_generics){CC_IL_NOT_KNOWN, .of_method = CC_IL_NOT_KNOWN};
    cc_il_count_check(checker, CC_IL_DEFECT_SIGNATURE);
    if (kind == CC_IL_BLOB_TYPE)
        check_type(&r, AS_RESULT);
    else
        check_after_kind(&r, kind, row->parent);
    if (r.blob.failed && !r.flagged)
        cc_il_flag(checker, CC_IL_DEFECT_SIGNATURE, CC_IL_FATAL_IF_REACHED, step,
                   r.blob.left ? "a signature of %zu bytes has a bad number or token in it"
                               : "a signature of %zu bytes ends before all that it announces",
                   r.size);
    return !r.blob.failed;
}

void cc_il_verify_signature(const uint8_t *bytes, size_t size, cc_il_blob_kind kind,
                            uint32_t method, const cc_il_tables *tables, cc_il_report *report)
{
    cc_il_checker checker = {tables, report,
                             .generics = {CC_IL_NOT_KNOWN, .of_method = CC_IL_NOT_KNOWN}};
    cc_il_row row = {bytes, size < UINT32_MAX ? (uint32_t)size : UINT32_MAX, .parent = method};
    cc_il_check_blob(&checker, NULL, kind, &row);
}
