#include "layer/rules/metadata/members.h"

typedef struct search {
    cc_name name;
    cc_scoped_signature signature;
    bool is_field;
    bool only_inherited;
    cc_binding *binding;
} search;

cc_buffer cc_members_of(cc_resolved type, bool fields, const cc_name *name)
{
    cc_buffer members = {0};
    void *cursor = NULL;
    mdToken some[32];
    uint32_t count;
    __typeof__(type.metadata->vtbl->EnumMethodsWithName) list =
        fields ? type.metadata->vtbl->EnumFieldsWithName : type.metadata->vtbl->EnumMethodsWithName;
    while (list(type.metadata, &cursor, type.token, name ? name->units : NULL, some,
                CC_LENGTH(some), &count) == S_OK)
        cc_buffer_append(&members, some, count * sizeof *some);
    if (cursor)
        CC_CALL(type.metadata, CloseEnum, cursor);
    return members;
}

/* Why a reference to `named` cannot bind to this member, whose signature fits; or null. */
static const char *obstacle_of(const search *wanted, cc_resolved named, bool is_inherited,
                               const cc_member_row *row)
{
    if (wanted->is_field && (row->flags & CC_FIELD_LITERAL))
        return "a constant has no storage";
    if (!is_inherited)
        return NULL;
    if (wanted->is_field)
        return "a field is not looked for in base types";
    if (cc_name_is(&wanted->name, u".ctor"))
        return "a constructor is not inherited";
    if (!(row->flags & CC_METHOD_VIRTUAL) && cc_is_value_type(named))
        return "a value type inherits only virtual methods";
    return NULL;
}

static cc_il_answer search_type(const search *wanted, cc_resolved named, cc_resolved type,
                                const cc_signature_scope *scope)
{
    cc_binding *binding = wanted->binding;
    cc_buffer members = cc_members_of(type, wanted->is_field, &wanted->name);
    cc_il_answer answer = members.failed ? CC_IL_ANSWER_UNKNOWN : CC_IL_ANSWER_NO;
    for (size_t i = 0; answer != CC_IL_ANSWER_YES && i < CC_COUNT(&members, mdToken); i++) {
        binding->member = cc_beside(type, CC_ITEMS(&members, mdToken)[i]);
        cc_il_answer fits =
            cc_read_member(binding->member, &binding->row, NULL)
                ? cc_signatures_match(wanted->signature,
                                      (cc_scoped_signature){binding->row.signature, scope})
                : CC_IL_ANSWER_UNKNOWN;
        const char *obstacle =
            fits == CC_IL_ANSWER_NO
                ? NULL
                : obstacle_of(wanted, named, !cc_is_same_row(named, type), &binding->row);
        if (!binding->namesake.token || (obstacle && !binding->obstacle)) {
            binding->namesake = binding->member;
            binding->obstacle = obstacle;
        }
        if (fits != CC_IL_ANSWER_NO && !obstacle)
            answer = fits;
    }
    cc_buffer_free(&members);
    return answer;
}

static cc_il_answer search_hierarchy(const search *wanted, cc_resolved named)
{
    cc_signature_scope scopes[CC_DEEPEST_CHAIN] = {{.metadata = named.metadata}};
    cc_resolved type = named;
    for (size_t depth = 0; depth + 1 < CC_DEEPEST_CHAIN; depth++) {
        cc_il_answer answer = depth == 0 && wanted->only_inherited
                                  ? CC_IL_ANSWER_NO
                                  : search_type(wanted, named, type, &scopes[depth]);
        if (answer != CC_IL_ANSWER_NO)
            return answer;
        answer = cc_enter_base(&type, &scopes[depth], &scopes[depth + 1]);
        if (answer != CC_IL_ANSWER_YES)
            return wanted->is_field ? CC_IL_ANSWER_NO : answer;
    }
    return CC_IL_ANSWER_UNKNOWN;
}

/* The runtime makes an array's own methods. Only their shape is checked, not their types. */
static cc_il_answer search_array(const search *wanted, cc_il_blob type)
{
    uint32_t rank = 1;
    if (cc_il_accept(&type, CC_ELEMENT_ARRAY)) {
        cc_il_skip_types(&type, 1);
        rank = cc_il_take_array_shape(&type);
    }
    cc_il_blob signature = wanted->signature.blob;
    cc_il_method_head head = cc_il_take_method_head(&signature);
    bool is_vector = cc_il_peek(&type) == CC_ELEMENT_VECTOR, fits;
    cc_resolved array;
    if (cc_name_is(&wanted->name, u"Get") || cc_name_is(&wanted->name, u"Address"))
        fits = head.parameters == rank;
    else if (cc_name_is(&wanted->name, u"Set"))
        fits = head.parameters == rank + 1;
    else if (cc_name_is(&wanted->name, u".ctor")) /* an array of arrays takes several lengths */
        fits = is_vector ? head.parameters > 0
                         : head.parameters == rank || head.parameters == 2 * rank;
    else
        return cc_find_core_type(u"System.Array", &array) ? search_hierarchy(wanted, array)
                                                          : CC_IL_ANSWER_UNKNOWN;
    if (type.failed)
        return CC_IL_ANSWER_UNKNOWN;
    return fits && head.flags == CC_SIG_HAS_THIS ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO;
}

/* A vararg call site has its method as its parent. */
static cc_il_answer match_call_site(const search *wanted, cc_resolved method)
{
    cc_binding *binding = wanted->binding;
    binding->member = binding->namesake = method;
    if (!cc_read_member(method, &binding->row, NULL))
        return CC_IL_ANSWER_UNKNOWN;
    return cc_signatures_match(
        wanted->signature, (cc_scoped_signature){binding->row.signature, wanted->signature.scope});
}

cc_il_answer cc_find_member(cc_resolved token, cc_binding *binding)
{
    token.token = cc_uninstantiated(token);
    *binding = (cc_binding){0};
    if (CC_TOKEN_TABLE(token.token) != CC_TABLE_MEMBER_REF) {
        binding->member = token;
        return cc_read_member(token, &binding->row, NULL) ? CC_IL_ANSWER_YES : CC_IL_ANSWER_UNKNOWN;
    }
    search wanted = {.binding = binding};
    cc_member_row reference;
    if (!cc_read_member(token, &reference, &wanted.name))
        return CC_IL_ANSWER_UNKNOWN;
    const cc_signature_scope scope = {.metadata = token.metadata};
    wanted.signature = (cc_scoped_signature){reference.signature, &scope};
    wanted.is_field = cc_il_peek(&reference.signature) == CC_SIG_FIELD;

    cc_resolved parent = cc_beside(token, reference.parent), type;
    cc_il_blob spelled = cc_read_blob(parent);
    if (CC_TOKEN_TABLE(parent.token) == CC_TABLE_METHOD)
        return match_call_site(&wanted, parent);
    if (cc_il_peek(&spelled) == CC_ELEMENT_VECTOR || cc_il_peek(&spelled) == CC_ELEMENT_ARRAY)
        return search_array(&wanted, spelled);
    return cc_find_type(parent, &type) == CC_IL_ANSWER_YES ? search_hierarchy(&wanted, type)
                                                           : CC_IL_ANSWER_UNKNOWN;
}

cc_il_answer cc_find_inherited(cc_resolved method, cc_binding *binding)
{
    *binding = (cc_binding){0};
    search wanted = {.only_inherited = true, .binding = binding};
    cc_member_row row;
    if (!cc_read_member(method, &row, &wanted.name))
        return CC_IL_ANSWER_UNKNOWN;
    const cc_signature_scope scope = {.metadata = method.metadata};
    wanted.signature = (cc_scoped_signature){row.signature, &scope};
    return search_hierarchy(&wanted, cc_beside(method, row.parent));
}
