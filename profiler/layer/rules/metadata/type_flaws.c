#include "layer/rules/metadata/type_flaws.h"

#include "layer/rules/metadata/access.h"
#include "layer/rules/metadata/wording.h"

static cc_buffer interfaces_of(cc_resolved type)
{
    cc_buffer interfaces = {0};
    void *cursor = NULL;
    mdToken row, interface;
    while (CC_CALL(type.metadata, EnumInterfaceImpls, &cursor, type.token, &row, 1,
                   &(uint32_t){0}) == S_OK) {
        if (CC_CALL(type.metadata, GetInterfaceImplProps, row, NULL, &interface) == S_OK)
            cc_buffer_append(&interfaces, &interface, sizeof interface);
    }
    if (cursor)
        CC_CALL(type.metadata, CloseEnum, cursor);
    return interfaces;
}

static bool has_explicit_overrides(cc_resolved type)
{
    void *cursor = NULL;
    bool has = CC_CALL(type.metadata, EnumMethodImpls, &cursor, type.token, &(mdToken){0},
                       &(mdToken){0}, 1, &(uint32_t){0}) == S_OK;
    if (cursor)
        CC_CALL(type.metadata, CloseEnum, cursor);
    return has;
}

/* Between generic types, only the names are compared. */
static bool implements(cc_resolved type, cc_resolved method)
{
    cc_member_row wanted, row;
    cc_name name;
    if (has_explicit_overrides(type) || !cc_read_member(method, &wanted, &name))
        return true;
    bool by_name = cc_is_open_generic(type) || cc_is_open_generic(cc_beside(method, wanted.parent));
    const cc_signature_scope own = {.metadata = type.metadata}, its = {.metadata = method.metadata};
    cc_buffer candidates = cc_members_of(type, false, &name);
    bool does = false;
    for (size_t i = 0; !does && i < CC_COUNT(&candidates, mdToken); i++)
        does = cc_read_member(cc_beside(type, CC_ITEMS(&candidates, mdToken)[i]), &row, NULL) &&
               (row.flags & (CC_METHOD_VIRTUAL | CC_METHOD_ABSTRACT)) == CC_METHOD_VIRTUAL &&
               (by_name || cc_signatures_match((cc_scoped_signature){row.signature, &own},
                                               (cc_scoped_signature){wanted.signature, &its}) !=
                               CC_IL_ANSWER_NO);
    cc_buffer_free(&candidates);
    return does;
}

/* `source` is a base type of `type`, or one of its interfaces. */
static bool lacks_method_of(cc_resolved type, cc_resolved source, cc_buffer *detail)
{
    cc_buffer methods = cc_members_of(source, false, NULL);
    bool lacks = false;
    for (size_t i = 0; !lacks && i < CC_COUNT(&methods, mdToken); i++) {
        cc_resolved method = cc_beside(source, CC_ITEMS(&methods, mdToken)[i]), each = type;
        cc_member_row row;
        if (!cc_read_member(method, &row, NULL) || !(row.flags & CC_METHOD_ABSTRACT))
            continue;
        cc_il_answer goes_on = CC_IL_ANSWER_YES;
        for (int step = 0; goes_on == CC_IL_ANSWER_YES && step < CC_DEEPEST_CHAIN; step++)
            goes_on = cc_is_same_row(each, source) ? CC_IL_ANSWER_NO
                      : implements(each, method)   ? CC_IL_ANSWER_UNKNOWN
                                                   : cc_find_base(each, &each);
        lacks = goes_on == CC_IL_ANSWER_NO;
        if (lacks)
            cc_append_token(detail, method);
    }
    cc_buffer_free(&methods);
    return lacks;
}

static const char *flaw_of_base(cc_resolved type, const cc_type_row *row, cc_buffer *detail)
{
    cc_resolved named = cc_beside(type, row->base), base, barrier;
    cc_type_row of_base;
    if (row->base == 0)
        return CC_TOKEN_ROW(type.token) == 1 || cc_is_type_named(type, u"System.Object")
                   ? NULL
                   : "has no base type";
    if (cc_explain_missing_type(detail, named))
        return "has a base type that does not exist";
    if (cc_find_type(named, &base) != CC_IL_ANSWER_YES || !cc_read_type(base, &of_base, NULL))
        return NULL;
    const char *flaw = NULL;
    if (of_base.flags & CC_TYPE_INTERFACE)
        flaw = "has an interface as its base type";
    else if (of_base.flags & CC_TYPE_SEALED)
        flaw = "has a sealed base type";
    else if (cc_is_open_generic(named))
        flaw = "has a generic base type with no type arguments";
    else if (cc_derives_from(base, type) == CC_IL_ANSWER_YES)
        flaw = "derives from itself";
    else if (!cc_may_use_type(type, base, &barrier))
        flaw = "has a base type that it may not access";
    if (flaw)
        cc_append_token(detail, base);
    for (int step = 0; !flaw && !(row->flags & CC_TYPE_ABSTRACT) && step < CC_DEEPEST_CHAIN;
         step++) {
        if (lacks_method_of(type, base, detail))
            return "does not implement an abstract method";
        if (cc_find_base(base, &base) != CC_IL_ANSWER_YES)
            break;
    }
    return flaw;
}

static const char *flaw_of_interfaces(cc_resolved type, const cc_type_row *row, cc_buffer *detail)
{
    cc_buffer interfaces = interfaces_of(type);
    const char *flaw = NULL;
    /* One interface may implement the methods of another. */
    bool must_implement = !(row->flags & CC_TYPE_ABSTRACT);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; !flaw && i < CC_COUNT(&interfaces, mdToken); i++) {
            cc_resolved named = cc_beside(type, CC_ITEMS(&interfaces, mdToken)[i]), interface;
            cc_type_row its;
            if (cc_explain_missing_type(detail, named)) {
                flaw = "implements an interface that does not exist";
            } else if (cc_find_type(named, &interface) != CC_IL_ANSWER_YES ||
                       !cc_read_type(interface, &its, NULL) || has_explicit_overrides(interface)) {
                must_implement = false;
            } else if (!(its.flags & CC_TYPE_INTERFACE)) {
                flaw = "lists a class among its interfaces";
                cc_append_token(detail, interface);
            } else if (pass == 1 && must_implement && lacks_method_of(type, interface, detail)) {
                flaw = "has no virtual method for one of an interface's";
            }
        }
    }
    cc_buffer_free(&interfaces);
    return flaw;
}

static size_t instance_fields_of(cc_resolved type)
{
    cc_buffer fields = cc_members_of(type, true, NULL);
    size_t count = 0;
    cc_member_row row;
    for (size_t i = 0; i < CC_COUNT(&fields, mdToken); i++)
        count += cc_read_member(cc_beside(type, CC_ITEMS(&fields, mdToken)[i]), &row, NULL) &&
                 !(row.flags & CC_MEMBER_STATIC);
    cc_buffer_free(&fields);
    return count;
}

static bool has_invoke(cc_resolved type)
{
    return CC_CALL(type.metadata, FindMethod, type.token, u"Invoke", NULL, 0, &(mdToken){0}) ==
           S_OK;
}

const char *cc_flaw_of_type(cc_resolved type, cc_buffer *detail)
{
    cc_type_row row;
    uint32_t parameter_flags;
    if (!cc_read_type(type, &row, NULL))
        return NULL;
    cc_resolved base = cc_beside(type, row.base);
    bool is_nested = CC_TOKEN_ROW(row.outer) != 0;
    if (is_nested != ((row.flags & CC_TYPE_VISIBILITY) > CC_TYPE_PUBLIC))
        return is_nested ? "is nested, but has the visibility of a top-level type"
                         : "has the visibility of a nested type, but no enclosing type";
    if ((row.flags & CC_TYPE_LAYOUT) == CC_TYPE_LAYOUT)
        return "has both sequential and explicit layout";
    if (row.flags & CC_TYPE_INTERFACE) {
        if (row.base != 0)
            return "is an interface, but has a base type";
        return row.flags & CC_TYPE_ABSTRACT ? flaw_of_interfaces(type, &row, detail)
                                            : "is an interface, but is not abstract";
    }
    if (cc_is_type_named(base, u"System.Enum") && instance_fields_of(type) != 1)
        return "is an enum, but has not exactly one instance field";
    if (cc_is_type_named(base, u"System.MulticastDelegate"))
        return has_invoke(type) ? NULL : "is a delegate, but has no Invoke method";
    cc_generic_parameters_of(type, &parameter_flags);
    if (parameter_flags & CC_PARAMETER_VARIANCE)
        return "has a variant type parameter, but is neither an interface nor a delegate";
    const char *flaw = flaw_of_base(type, &row, detail);
    return flaw ? flaw : flaw_of_interfaces(type, &row, detail);
}
