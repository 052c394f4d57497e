#include "il/types/declared.h"

#include "base/hash.h"

enum {
    MOST_VARIABLES = 64 /* of a type or a method; any further ones are unknown */
};

static cc_il_blob blob_of(const cc_il_row *row)
{
    return (cc_il_blob){row->signature, .left = row->signature_size};
}

static const cc_il_form *variable(cc_il_pool *pool, uint8_t element, uint32_t owner, uint32_t index)
{
    const cc_il_tables *tables = pool->checker->tables;
    cc_il_answer is_reference = tables->is_always_reference(tables->context, owner, index);
    if (is_reference == CC_IL_ANSWER_UNKNOWN)
        return &cc_il_unknown;
    cc_il_form form = {CC_IL_KIND_VARIABLE, .identity = cc_mix(cc_mix(0, element), index)};
    if (is_reference == CC_IL_ANSWER_YES)
        form = *cc_il_primitive(CC_ELEMENT_OBJECT);
    form.element = element;
    form.token = index;
    return cc_il_keep(pool, form);
}

static cc_il_forms variables(cc_il_pool *pool, uint8_t element, uint32_t owner, int32_t declared)
{
    uint32_t count = declared < MOST_VARIABLES ? (uint32_t)declared : MOST_VARIABLES;
    const cc_il_form **items = declared > 0 ? cc_il_allot(pool, count, sizeof(void *)) : NULL;
    for (uint32_t i = 0; items && i < count; i++)
        items[i] = variable(pool, element, owner, i);
    return (cc_il_forms){items, items ? count : 0};
}

const cc_il_form *cc_il_this_of(cc_il_pool *pool, const cc_il_form *owner)
{
    if (owner->kind == CC_IL_KIND_UNKNOWN || owner->kind == CC_IL_KIND_OBJECT)
        return owner;
    return owner->kind == CC_IL_KIND_VARIABLE ? &cc_il_unknown
                                              : cc_il_pointer_to(pool, owner, false);
}

static cc_il_callee read_signature(cc_il_pool *pool, const cc_il_row *row, const cc_il_form *owner,
                                   const cc_il_scope *scope)
{
    cc_il_blob blob = blob_of(row);
    cc_il_method_head head = cc_il_take_method_head(&blob);
    cc_il_callee callee = {.owner = owner};
    callee.has_hidden_this = (head.flags & CC_SIG_HAS_THIS) && !(head.flags & CC_SIG_EXPLICIT_THIS);
    callee.result = cc_il_take_form(pool, &blob, scope);
    callee.parameters = cc_il_take_forms(pool, &blob, head.parameters, scope);
    return callee;
}

cc_il_frame cc_il_read_frame(cc_il_pool *pool)
{
    const cc_il_checker *checker = pool->checker;
    const cc_il_generics *own = &checker->generics;
    cc_il_frame frame = {0};
    frame.scope.of_type = variables(pool, CC_ELEMENT_TYPE_VARIABLE, own->type, own->of_type);
    frame.scope.of_method =
        variables(pool, CC_ELEMENT_METHOD_VARIABLE, own->method, own->of_method);

    cc_il_row row;
    cc_il_get_row(checker, checker->method, &row);
    cc_il_callee method = read_signature(pool, &row, NULL, &frame.scope);
    if (method.has_hidden_this)
        frame.self = cc_il_this_of(pool, cc_il_instance_of(pool, own->type, frame.scope.of_type));
    frame.parameters = method.parameters;
    cc_il_blob result = checker->result;
    frame.result =
        checker->hides_task ? cc_il_take_form(pool, &result, &frame.scope) : method.result;

    cc_il_get_row(checker, checker->header.locals_token, &row);
    cc_il_blob locals = blob_of(&row);
    if (cc_il_accept(&locals, CC_SIG_LOCALS))
        frame.locals = cc_il_take_forms(pool, &locals, cc_il_take_number(&locals), &frame.scope);
    return frame;
}

const cc_il_form *cc_il_variable_of(const cc_il_frame *frame, cc_il_raw_instruction access)
{
    uint64_t index = (uint64_t)access.operand;
    if (access.opcode >= CC_IL_LDLOC)
        return cc_il_form_at(frame->locals, index);
    return frame->self && index == 0
               ? frame->self
               : cc_il_form_at(frame->parameters, index - (frame->self != NULL));
}

cc_il_callee cc_il_read_callee(cc_il_pool *pool, uint32_t token, const cc_il_scope *scope)
{
    cc_il_row row;
    cc_il_get_row(pool->checker, token, &row);
    if (CC_TOKEN_TABLE(token) == CC_TABLE_SIGNATURE)
        return read_signature(pool, &row, &cc_il_unknown, scope);
    cc_il_scope inside = {0};
    if (CC_TOKEN_TABLE(token) == CC_TABLE_METHOD_SPEC) {
        cc_il_blob blob = blob_of(&row);
        cc_il_take_byte(&blob);
        inside.of_method = cc_il_take_forms(pool, &blob, cc_il_take_number(&blob), scope);
        cc_il_get_row(pool->checker, row.parent, &row);
    }
    const cc_il_form *owner = cc_il_form_of(pool, row.parent, scope);
    inside.of_type = owner->arguments;
    return read_signature(pool, &row, owner, &inside);
}

cc_il_field cc_il_read_field(cc_il_pool *pool, uint32_t token, const cc_il_scope *scope)
{
    cc_il_row row;
    cc_il_get_row(pool->checker, token, &row);
    cc_il_blob blob = blob_of(&row);
    if (!cc_il_accept(&blob, CC_SIG_FIELD))
        return (cc_il_field){&cc_il_unknown, &cc_il_unknown};
    const cc_il_form *owner = cc_il_form_of(pool, row.parent, scope);
    return (cc_il_field){row.static_field ? &cc_il_unknown : owner,
                         cc_il_take_form(pool, &blob, &(cc_il_scope){.of_type = owner->arguments})};
}
