#include "layer/rules/metadata/rows.h"

#include "base/unicode.h"
#include "layer/state/metadata/definitions.h"
#include "log/tokens.h"

#define INTO(name)                                                                                 \
    (name) ? (name)->units : NULL, (name) ? CC_TYPE_NAME_ROOM : 0, &(uint32_t)                     \
    {                                                                                              \
        0                                                                                          \
    }

bool cc_has_row(cc_resolved token)
{
    return CC_TOKEN_ROW(token.token) != 0 && CC_CALL(token.metadata, IsValidToken, token.token);
}

static bool is_in(cc_resolved token, unsigned table)
{
    return CC_TOKEN_TABLE(token.token) == table && cc_has_row(token);
}

bool cc_read_type(cc_resolved type, cc_type_row *row, cc_name *name)
{
    *row = (cc_type_row){0};
    if (!is_in(type, CC_TABLE_TYPE_DEF) || CC_CALL(type.metadata, GetTypeDefProps, type.token,
                                                   INTO(name), &row->flags, &row->base) != S_OK)
        return false;
    if (CC_TOKEN_ROW(row->base) == 0)
        row->base = 0;
    if (CC_CALL(type.metadata, GetNestedClassProps, type.token, &row->outer) != S_OK)
        row->outer = 0;
    return true;
}

bool cc_read_type_reference(cc_resolved reference, mdToken *scope, cc_name *name)
{
    return is_in(reference, CC_TABLE_TYPE_REF) &&
           CC_CALL(reference.metadata, GetTypeRefProps, reference.token, scope, INTO(name)) == S_OK;
}

bool cc_read_member(cc_resolved member, cc_member_row *row, cc_name *name)
{
    *row = (cc_member_row){0};
    const uint8_t **bytes = &row->signature.at;
    uint32_t size = 0;
    HRESULT result = E_FAIL;
    if (is_in(member, CC_TABLE_METHOD))
        result = CC_CALL(member.metadata, GetMethodProps, member.token, &row->parent, INTO(name),
                         &row->flags, bytes, &size, &row->rva, &row->impl_flags);
    else if (is_in(member, CC_TABLE_FIELD))
        result = CC_CALL(member.metadata, GetFieldProps, member.token, &row->parent, INTO(name),
                         &row->flags, bytes, &size, NULL, NULL, NULL);
    else if (is_in(member, CC_TABLE_MEMBER_REF))
        result = CC_CALL(member.metadata, GetMemberRefProps, member.token, &row->parent, INTO(name),
                         bytes, &size);
    row->signature.left = size;
    if (CC_TOKEN_ROW(row->parent) == 0)
        row->parent = CC_GLOBAL_TYPE;
    return result == S_OK;
}

cc_il_blob cc_read_blob(cc_resolved token)
{
    const uint8_t *bytes = NULL;
    uint32_t size = 0;
    HRESULT result = E_FAIL;
    if (is_in(token, CC_TABLE_TYPE_SPEC))
        result = CC_CALL(token.metadata, GetTypeSpecFromToken, token.token, &bytes, &size);
    else if (is_in(token, CC_TABLE_METHOD_SPEC))
        result = CC_CALL(token.metadata, GetMethodSpecProps, token.token, NULL, &bytes, &size);
    else if (is_in(token, CC_TABLE_SIGNATURE))
        result = CC_CALL(token.metadata, GetSigFromToken, token.token, &bytes, &size);
    return (cc_il_blob){bytes, size, .failed = result != S_OK};
}

mdToken cc_uninstantiated(cc_resolved token)
{
    mdToken method = token.token;
    if (is_in(token, CC_TABLE_METHOD_SPEC))
        CC_CALL(token.metadata, GetMethodSpecProps, token.token, &method, NULL, NULL);
    return method;
}

bool cc_read_assembly(cc_resolved assembly, cc_name *name, uint64_t *version)
{
    void *opened;
    if ((assembly.token != 0 && !is_in(assembly, CC_ROW_OF_ASSEMBLY_REF)) ||
        FAILED(CC_CALL(assembly.metadata, QueryInterface, &IID_IMetaDataAssemblyImport, &opened)))
        return false;
    IMetaDataAssemblyImport *manifest = opened;
    ASSEMBLYMETADATA details = {0};
    HRESULT result = assembly.token
                         ? CC_CALL(manifest, GetAssemblyRefProps, assembly.token, NULL, NULL,
                                   INTO(name), &details, NULL, NULL, NULL)
                         : CC_CALL(manifest, GetAssemblyProps, CC_TOKEN(CC_ROW_OF_ASSEMBLY, 1),
                                   NULL, NULL, NULL, INTO(name), &details, NULL);
    CC_RELEASE(manifest);
    for (size_t i = 0; version && i < CC_LENGTH(details.version); i++)
        *version = (i ? *version << 16 : 0) | details.version[i];
    return result == S_OK;
}

uint32_t cc_generic_parameters_of(cc_resolved owner, uint32_t *flags)
{
    void *cursor = NULL;
    mdToken each;
    uint32_t count = 0, all = 0, own;
    for (; cc_has_row(owner) && CC_CALL(owner.metadata, EnumGenericParams, &cursor, owner.token,
                                        &each, 1, &(uint32_t){0}) == S_OK;
         count++) {
        if (flags && SUCCEEDED(CC_CALL(owner.metadata, GetGenericParamProps, each, NULL, &own, NULL,
                                       NULL, NULL, 0, NULL)))
            all |= own;
    }
    if (cursor)
        CC_CALL(owner.metadata, CloseEnum, cursor);
    if (flags)
        *flags = all;
    return count;
}

bool cc_name_is(const cc_name *name, const WCHAR *text)
{
    size_t same = 0;
    while (text[same] != 0 && name->units[same] == text[same])
        same++;
    return name->units[same] == text[same];
}

void cc_append_name(cc_buffer *out, const cc_name *name)
{
    cc_append_utf16_as_utf8(out, name->units, cc_utf16_length(name->units, CC_TYPE_NAME_ROOM));
}

void cc_append_token(cc_buffer *out, cc_resolved token)
{
    cc_il_metadata names = cc_il_metadata_of(token.metadata);
    size_t start = out->size;
    if (CC_TOKEN_ROW(token.token) == 0 || !names.append_token(names.context, token.token, out)) {
        cc_buffer_truncate(out, start);
        cc_buffer_printf(out, "0x%08x", token.token);
    }
}
