#include "layer/rules/metadata/matching.h"

/* A difference settles the matter, whatever else is unknown. */
static cc_il_answer both(cc_il_answer a, cc_il_answer b)
{
    return a == CC_IL_ANSWER_NO || b == CC_IL_ANSWER_YES ? a : b;
}

static cc_il_answer equal(uint32_t a, uint32_t b)
{
    return a == b ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO;
}

static cc_il_answer match_numbers(cc_scoped_signature *a, cc_scoped_signature *b)
{
    return equal(cc_il_take_number(&a->blob), cc_il_take_number(&b->blob));
}

static cc_il_answer match_tokens(cc_scoped_signature *a, cc_scoped_signature *b)
{
    return cc_is_same_type((cc_resolved){a->scope->metadata, cc_il_take_type_token(&a->blob)},
                           (cc_resolved){b->scope->metadata, cc_il_take_type_token(&b->blob)});
}

/* Takes a type variable, and gives the argument that it stands for. */
static cc_scoped_signature take_variable(cc_scoped_signature *signature)
{
    cc_scoped_signature argument = {signature->scope->arguments, signature->scope->derived};
    uint32_t index = cc_il_take_number(&signature->blob);
    argument.blob.failed |= index >= cc_il_take_number(&argument.blob);
    cc_il_skip_types(&argument.blob, index);
    return argument;
}

static cc_il_answer match_methods(cc_scoped_signature *a, cc_scoped_signature *b, unsigned depth);
static cc_il_answer match_types(cc_scoped_signature *a, cc_scoped_signature *b, uint32_t count,
                                unsigned depth);

static cc_il_answer match_type(cc_scoped_signature *a, cc_scoped_signature *b, unsigned depth)
{
    if (b->scope->derived && cc_il_accept(&b->blob, CC_ELEMENT_TYPE_VARIABLE)) {
        cc_scoped_signature argument = take_variable(b);
        return match_types(a, &argument, 1, depth);
    }
    uint8_t element = cc_il_take_byte(&a->blob), other = cc_il_take_byte(&b->blob);
    if (element == CC_ELEMENT_INTERNAL || other == CC_ELEMENT_INTERNAL)
        a->blob.failed = true;
    if (element != other)
        return CC_IL_ANSWER_NO;
    cc_il_answer answer;
    switch (element) {
    case CC_ELEMENT_MODREQ:
    case CC_ELEMENT_MODOPT:
        answer = match_tokens(a, b);
        return both(answer, match_types(a, b, 1, depth));
    case CC_ELEMENT_POINTER:
    case CC_ELEMENT_BYREF:
    case CC_ELEMENT_VECTOR:
        return match_types(a, b, 1, depth);
    case CC_ELEMENT_VALUETYPE:
    case CC_ELEMENT_CLASS:
        return match_tokens(a, b);
    case CC_ELEMENT_TYPE_VARIABLE:
    case CC_ELEMENT_METHOD_VARIABLE:
        return match_numbers(a, b);
    case CC_ELEMENT_ARRAY:
        answer = match_types(a, b, 1, depth);
        return answer == CC_IL_ANSWER_NO ? answer
                                         : both(answer, equal(cc_il_take_array_shape(&a->blob),
                                                              cc_il_take_array_shape(&b->blob)));
    case CC_ELEMENT_GENERIC: {
        answer = match_types(a, b, 1, depth);
        if (answer == CC_IL_ANSWER_NO)
            return answer;
        uint32_t count = cc_il_take_number(&a->blob);
        return count == cc_il_take_number(&b->blob) ? both(answer, match_types(a, b, count, depth))
                                                    : CC_IL_ANSWER_NO;
    }
    case CC_ELEMENT_FUNCTION_POINTER:
        return match_methods(a, b, depth);
    default:
        a->blob.failed |= !cc_il_is_primitive(element);
        return CC_IL_ANSWER_YES;
    }
}

static cc_il_answer match_types(cc_scoped_signature *a, cc_scoped_signature *b, uint32_t count,
                                unsigned depth)
{
    cc_il_answer answer = CC_IL_ANSWER_YES;
    for (; count > 0 && answer != CC_IL_ANSWER_NO; count--) {
        a->blob.failed |= depth > CC_SIG_MAX_DEPTH;
        if (!a->blob.failed && !b->blob.failed)
            answer = both(answer, match_type(a, b, depth + 1));
        a->blob.failed |= b->blob.failed;
        if (a->blob.failed)
            return CC_IL_ANSWER_UNKNOWN;
    }
    return answer;
}

static uint32_t fixed_parameters(cc_il_blob rest, uint32_t all)
{
    uint32_t count = 0;
    for (cc_il_skip_types(&rest, 1);
         count < all && !rest.failed && cc_il_peek(&rest) != CC_ELEMENT_SENTINEL; count++)
        cc_il_skip_types(&rest, 1);
    return count;
}

static cc_il_answer match_methods(cc_scoped_signature *a, cc_scoped_signature *b, unsigned depth)
{
    cc_il_method_head first = cc_il_take_method_head(&a->blob);
    cc_il_method_head second = cc_il_take_method_head(&b->blob);
    if (a->blob.failed || b->blob.failed)
        return CC_IL_ANSWER_UNKNOWN;
    if (depth == 0 && (first.flags & CC_SIG_KIND_MASK) == CC_SIG_VARARG)
        first.parameters = fixed_parameters(a->blob, first.parameters);
    if (first.flags != second.flags || first.type_parameters != second.type_parameters ||
        first.parameters != second.parameters)
        return CC_IL_ANSWER_NO;
    return match_types(a, b, 1 + first.parameters, depth);
}

cc_il_answer cc_signatures_match(cc_scoped_signature reference, cc_scoped_signature definition)
{
    bool is_field = cc_il_accept(&reference.blob, CC_SIG_FIELD);
    if (is_field != cc_il_accept(&definition.blob, CC_SIG_FIELD))
        return CC_IL_ANSWER_NO;
    return is_field ? match_types(&reference, &definition, 1, 0)
                    : match_methods(&reference, &definition, 0);
}

cc_il_answer cc_enter_base(cc_resolved *type, const cc_signature_scope *derived,
                           cc_signature_scope *scope)
{
    cc_type_row row;
    if (!cc_read_type(*type, &row, NULL))
        return CC_IL_ANSWER_UNKNOWN;
    cc_il_blob arguments = cc_read_blob(cc_beside(*type, row.base));
    cc_il_accept(&arguments, CC_ELEMENT_GENERIC);
    cc_il_skip_types(&arguments, 1);
    cc_il_answer answer = cc_find_base(*type, type);
    *scope = (cc_signature_scope){type->metadata, arguments, derived};
    return answer;
}
