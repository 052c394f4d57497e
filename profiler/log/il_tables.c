#include "log/il_tables.h"

#include "il/blob.h"
#include "log/definitions.h"
#include "log/tokens.h"

enum {
    TYPE_IS_INTERFACE = 0x20, /* among a type's flags */
    ALLOWS_BYREF_LIKE = 0x20  /* among a generic parameter's flags */
};

/* A value of `known`: these flags, and above them the number of generic parameters. */
enum {
    WAS_SOUGHT = 1,
    WAS_FOUND = 2,
    IS_VALUE_TYPE = 4,
    IS_BYREF_LIKE = 8,
    IS_INTERFACE = 16,
    PARAMETERS_SHIFT = 5
};

static HRESULT read_row(IMetaDataImport2 *metadata, mdToken token, cc_il_row *row)
{
    const uint8_t **bytes = &row->signature;
    uint32_t *size = &row->signature_size;
    switch (CC_TOKEN_TABLE(token)) {
    case CC_TABLE_METHOD:
        return CC_CALL(metadata, GetMethodProps, token, &row->parent, NULL, 0, NULL, NULL, bytes,
                       size, NULL, &row->impl_flags);
    case CC_TABLE_MEMBER_REF:
        return CC_CALL(metadata, GetMemberRefProps, token, &row->parent, NULL, 0, NULL, bytes,
                       size);
    case CC_TABLE_METHOD_SPEC:
        return CC_CALL(metadata, GetMethodSpecProps, token, &row->parent, bytes, size);
    case CC_TABLE_SIGNATURE:
        return CC_CALL(metadata, GetSigFromToken, token, bytes, size);
    case CC_TABLE_TYPE_SPEC:
        return CC_CALL(metadata, GetTypeSpecFromToken, token, bytes, size);
    default:
        return S_OK;
    }
}

static cc_il_answer get_row(void *context, uint32_t token, cc_il_row *row)
{
    const cc_il_source *source = context;
    if (!CC_CALL(source->metadata, IsValidToken, token))
        return CC_IL_ANSWER_NO;
    if (SUCCEEDED(read_row(source->metadata, token, row)))
        return CC_IL_ANSWER_YES;
    *row = (cc_il_row){0};
    return CC_IL_ANSWER_UNKNOWN;
}

static bool is_named(IMetaDataImport2 *metadata, mdToken type, const char *name)
{
    char storage[128];
    cc_buffer text = cc_buffer_over(storage, sizeof storage);
    bool is = CC_TOKEN_TABLE(type) != CC_TABLE_TYPE_SPEC &&
              cc_append_type_name(metadata, type, &text) && strcmp(text.data, name) == 0;
    cc_buffer_free(&text);
    return is;
}

/* Counts the generic parameters of `owner`. `flags` gets those of the one at `index`. */
static uint32_t read_parameters(cc_resolved owner, uint32_t index, uint32_t *flags)
{
    void *cursor = NULL;
    mdToken each;
    uint32_t fetched, count = 0;
    for (; CC_CALL(owner.metadata, EnumGenericParams, &cursor, owner.token, &each, 1, &fetched) ==
           S_OK;
         count++) {
        uint32_t position, its_flags;
        if (flags &&
            SUCCEEDED(CC_CALL(owner.metadata, GetGenericParamProps, each, &position, &its_flags,
                              NULL, NULL, NULL, 0, NULL)) &&
            position == index)
            *flags = its_flags;
    }
    if (cursor)
        CC_CALL(owner.metadata, CloseEnum, cursor);
    return count;
}

static uint64_t learn_type(const cc_il_source *source, mdToken token)
{
    cc_resolved type;
    mdToken base;
    uint32_t flags;
    if (!cc_resolve_type(source, token, &type) ||
        FAILED(CC_CALL(type.metadata, GetTypeDefProps, type.token, NULL, 0, NULL, &flags, &base)))
        return WAS_SOUGHT;
    uint64_t facts = WAS_SOUGHT | WAS_FOUND | (flags & TYPE_IS_INTERFACE ? IS_INTERFACE : 0);
    if (is_named(type.metadata, base, "System.Enum") ||
        (is_named(type.metadata, base, "System.ValueType") &&
         !is_named(type.metadata, type.token, "System.Enum"))) {
        facts |= IS_VALUE_TYPE;
        if (CC_CALL(type.metadata, GetCustomAttributeByName, type.token,
                    u"System.Runtime.CompilerServices.IsByRefLikeAttribute", NULL, NULL) == S_OK)
            facts |= IS_BYREF_LIKE;
    }
    return facts | (uint64_t)read_parameters(type, 0, NULL) << PARAMETERS_SHIFT;
}

static bool get_type(void *context, uint32_t token, cc_il_type *type)
{
    cc_il_source *source = context;
    uint64_t facts = cc_map_get(&source->known, token);
    if (facts == 0) {
        facts = learn_type(source, token);
        cc_map_put(&source->known, token, facts);
    }
    *type = (cc_il_type){facts & IS_VALUE_TYPE, facts & IS_BYREF_LIKE, facts & IS_INTERFACE,
                         (uint32_t)(facts >> PARAMETERS_SHIFT)};
    return facts & WAS_FOUND;
}

static cc_il_answer parameter_allows(cc_resolved owner, uint32_t index)
{
    uint32_t flags = 0;
    if (index >= read_parameters(owner, index, &flags))
        return CC_IL_ANSWER_UNKNOWN;
    return flags & ALLOWS_BYREF_LIKE ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO;
}

/* For a TypeSpec, the generic type that it instantiates. */
static mdToken plain_type(cc_il_source *source, mdToken type)
{
    cc_il_row row = {0};
    if (CC_TOKEN_TABLE(type) != CC_TABLE_TYPE_SPEC)
        return type;
    get_row(source, type, &row);
    return cc_il_generic_type((cc_il_blob){row.signature, .left = row.signature_size});
}

/* Overloads are not told apart, so the answer is no only if it is no for them all. */
static cc_il_answer reference_allows(cc_il_source *source, mdToken reference, uint32_t index)
{
    WCHAR name[CC_TYPE_NAME_ROOM];
    uint32_t length, fetched;
    mdToken parent;
    cc_resolved type;
    if (CC_CALL(source->metadata, GetMemberRefProps, reference, &parent, name, CC_TYPE_NAME_ROOM,
                &length, NULL, NULL) != S_OK ||
        !cc_resolve_type(source, plain_type(source, parent), &type))
        return CC_IL_ANSWER_UNKNOWN;
    void *cursor = NULL;
    cc_resolved method = {.metadata = type.metadata};
    cc_il_answer answer = CC_IL_ANSWER_UNKNOWN;
    while (answer != CC_IL_ANSWER_YES &&
           CC_CALL(type.metadata, EnumMethodsWithName, &cursor, type.token, name, &method.token, 1,
                   &fetched) == S_OK) {
        cc_il_answer each = parameter_allows(method, index);
        answer = each == CC_IL_ANSWER_UNKNOWN ? answer : each;
    }
    if (cursor)
        CC_CALL(type.metadata, CloseEnum, cursor);
    return answer;
}

static cc_il_answer allows_byref_like(void *context, uint32_t owner, uint32_t index)
{
    cc_il_source *source = context;
    cc_resolved found = {source->metadata, owner};
    if (!CC_CALL(source->metadata, IsValidToken, owner))
        return CC_IL_ANSWER_UNKNOWN;
    if (CC_TOKEN_TABLE(owner) == CC_TABLE_MEMBER_REF)
        return reference_allows(source, owner, index);
    if (CC_TOKEN_TABLE(owner) != CC_TABLE_METHOD && !cc_resolve_type(source, owner, &found))
        return CC_IL_ANSWER_UNKNOWN;
    return parameter_allows(found, index);
}

cc_il_tables cc_il_tables_of(cc_il_source *source)
{
    return (cc_il_tables){cc_il_metadata_of(source->metadata), source, get_row, get_type,
                          allows_byref_like};
}

void cc_il_source_free(cc_il_source *source)
{
    cc_map_free(&source->known);
}
