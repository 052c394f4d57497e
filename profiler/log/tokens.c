#include "log/tokens.h"

#include "il/signature.h"
#include "log/wide.h"

/* Metadata is not trusted to be free of cycles. */
enum {
    DEEPEST_NESTING = 32
};

typedef struct blob {
    const uint8_t *bytes;
    uint32_t size;
} blob;

/* Drops the "`2" that compilers add to the name of a generic type, from `start` on. */
static void drop_arity(cc_buffer *name, size_t start)
{
    const char *text = cc_buffer_text(name);
    const char *mark = strrchr(text + start, '`');
    if (mark && mark[1] != '\0' && mark[1 + strspn(mark + 1, "0123456789")] == '\0')
        cc_buffer_truncate(name, (size_t)(mark - text));
}

/* The type that `type` is nested in, or 0. */
static mdToken enclosing_type(IMetaDataImport2 *metadata, mdToken type)
{
    mdToken outer = 0;
    uint32_t length;
    HRESULT result = CC_TOKEN_TABLE(type) == CC_TABLE_TYPE_DEF
                         ? CC_CALL(metadata, GetNestedClassProps, type, &outer)
                         : CC_CALL(metadata, GetTypeRefProps, type, &outer, NULL, 0, &length);
    bool nested = SUCCEEDED(result) && CC_TOKEN_TABLE(outer) == CC_TOKEN_TABLE(type);
    return nested && CC_TOKEN_ROW(outer) != 0 ? outer : 0;
}

static bool append_own_name(IMetaDataImport2 *metadata, mdToken type, cc_buffer *out)
{
    uint32_t flags;
    mdToken other;
    cc_wide name;
    for (cc_wide_begin(&name); cc_wide_pending(&name);) {
        name.result = CC_TOKEN_TABLE(type) == CC_TABLE_TYPE_DEF
                          ? CC_CALL(metadata, GetTypeDefProps, type, name.units, name.room,
                                    &name.length, &flags, &other)
                          : CC_CALL(metadata, GetTypeRefProps, type, &other, name.units, name.room,
                                    &name.length);
    }
    size_t start = out->size;
    bool named = cc_wide_finish(&name, out);
    drop_arity(out, start);
    return named;
}

bool cc_append_type_name(IMetaDataImport2 *metadata, mdToken type, cc_buffer *out)
{
    /* The API gives no token for the class that holds a module's global members. */
    if (CC_TOKEN_ROW(type) == 0) {
        cc_buffer_puts(out, "<Module>");
        return true;
    }
    mdToken chain[DEEPEST_NESTING];
    size_t depth = 0;
    for (; type != 0 && depth < DEEPEST_NESTING; type = enclosing_type(metadata, type))
        chain[depth++] = type;
    while (depth-- > 0) {
        if (!append_own_name(metadata, chain[depth], out))
            return false;
        cc_buffer_puts(out, depth > 0 ? "+" : "");
    }
    return true;
}

void cc_append_type_parameters(IMetaDataImport2 *metadata, mdToken owner, cc_buffer *out)
{
    void *cursor = NULL;
    mdToken parameter;
    uint32_t fetched;
    size_t count = 0;
    while (CC_TOKEN_ROW(owner) != 0 &&
           CC_CALL(metadata, EnumGenericParams, &cursor, owner, &parameter, 1, &fetched) == S_OK) {
        cc_buffer_puts(out, count++ == 0 ? "<" : ",");
        uint32_t position, flags, reserved;
        mdToken declarer;
        cc_wide name;
        for (cc_wide_begin(&name); cc_wide_pending(&name);)
            name.result = CC_CALL(metadata, GetGenericParamProps, parameter, &position, &flags,
                                  &declarer, &reserved, name.units, name.room, &name.length);
        if (!cc_wide_finish(&name, out))
            cc_buffer_puts(out, "?");
    }
    if (cursor)
        CC_CALL(metadata, CloseEnum, cursor);
    cc_buffer_puts(out, count > 0 ? ">" : "");
}

/* Fetches the owner, name and signature of a method, field or member reference. */
static bool get_member(IMetaDataImport2 *metadata, mdToken member, mdToken *owner, cc_buffer *text,
                       blob *signature)
{
    uint32_t flags, rva, impl_flags, value_type, value_length;
    const void *value;
    cc_wide name;
    for (cc_wide_begin(&name); cc_wide_pending(&name);) {
        name.result = CC_TOKEN_TABLE(member) == CC_TABLE_MEMBER_REF
                          ? CC_CALL(metadata, GetMemberRefProps, member, owner, name.units,
                                    name.room, &name.length, &signature->bytes, &signature->size)
                          : CC_CALL(metadata, GetMemberProps, member, owner, name.units, name.room,
                                    &name.length, &flags, &signature->bytes, &signature->size, &rva,
                                    &impl_flags, &value_type, &value, &value_length);
    }
    return cc_wide_finish(&name, text);
}

/* A type in a signature can only be a TypeDef or TypeRef, so this cannot recurse. */
static bool append_signature_token(void *metadata, uint32_t token, cc_buffer *out)
{
    uint32_t table = CC_TOKEN_TABLE(token);
    return (table == CC_TABLE_TYPE_DEF || table == CC_TABLE_TYPE_REF) &&
           cc_append_type_name(metadata, token, out);
}

static cc_il_metadata for_signatures(IMetaDataImport2 *metadata)
{
    return (cc_il_metadata){metadata, append_signature_token};
}

static bool append_type(IMetaDataImport2 *metadata, mdToken type, cc_buffer *out)
{
    if (CC_TOKEN_TABLE(type) != CC_TABLE_TYPE_SPEC)
        return append_signature_token(metadata, type, out);
    blob signature;
    cc_il_metadata names = for_signatures(metadata);
    return SUCCEEDED(
               CC_CALL(metadata, GetTypeSpecFromToken, type, &signature.bytes, &signature.size)) &&
           cc_il_print_type(signature.bytes, signature.size, &names, out);
}

bool cc_append_method_name(IMetaDataImport2 *metadata, mdMethodDef method, const char *type,
                           const char *type_arguments, cc_buffer *out)
{
    mdToken owner = 0;
    blob signature = {0};
    cc_buffer name = {0};
    bool named = get_member(metadata, method, &owner, &name, &signature);
    if (named && *type) {
        cc_buffer_puts(out, type);
    } else if (named) {
        named = append_type(metadata, owner, out);
        if (CC_TOKEN_TABLE(owner) == CC_TABLE_TYPE_DEF)
            cc_append_type_parameters(metadata, owner, out);
    }
    if (named) {
        cc_buffer_printf(out, "::%s%s", cc_buffer_text(&name), type_arguments);
        if (!*type_arguments && CC_TOKEN_TABLE(method) == CC_TABLE_METHOD)
            cc_append_type_parameters(metadata, method, out);
        /* This adds nothing for a field. */
        cc_il_metadata names = for_signatures(metadata);
        cc_il_print_parameters(signature.bytes, signature.size, &names, out);
    }
    cc_buffer_free(&name);
    return named;
}

static bool append_method_instance(IMetaDataImport2 *metadata, mdToken token, cc_buffer *out)
{
    mdToken method;
    blob signature;
    cc_buffer arguments = {0};
    cc_il_metadata names = for_signatures(metadata);
    bool named = SUCCEEDED(CC_CALL(metadata, GetMethodSpecProps, token, &method, &signature.bytes,
                                   &signature.size)) &&
                 cc_il_print_signature(signature.bytes, signature.size, &names, &arguments) &&
                 cc_append_method_name(metadata, method, "", cc_buffer_text(&arguments), out);
    cc_buffer_free(&arguments);
    return named;
}

static bool append_signature(IMetaDataImport2 *metadata, mdToken token, cc_buffer *out)
{
    blob signature;
    cc_il_metadata names = for_signatures(metadata);
    return SUCCEEDED(
               CC_CALL(metadata, GetSigFromToken, token, &signature.bytes, &signature.size)) &&
           cc_il_print_signature(signature.bytes, signature.size, &names, out);
}

static bool append_string(IMetaDataImport2 *metadata, mdToken token, cc_buffer *out)
{
    cc_wide wide;
    for (cc_wide_begin(&wide); cc_wide_pending(&wide);)
        wide.result = CC_CALL(metadata, GetUserString, token, wide.units, wide.room, &wide.length);
    cc_buffer_puts(out, "\"");
    bool fetched = cc_wide_finish(&wide, out);
    cc_buffer_puts(out, "\"");
    return fetched;
}

static bool append_any(IMetaDataImport2 *metadata, mdToken token, cc_buffer *out)
{
    switch (CC_TOKEN_TABLE(token)) {
    case CC_TABLE_METHOD:
    case CC_TABLE_FIELD:
    case CC_TABLE_MEMBER_REF:
        return cc_append_method_name(metadata, token, "", "", out);
    case CC_TABLE_METHOD_SPEC:
        return append_method_instance(metadata, token, out);
    case CC_TABLE_SIGNATURE:
        return append_signature(metadata, token, out);
    case CC_TABLE_STRING:
        return append_string(metadata, token, out);
    default:
        return append_type(metadata, token, out);
    }
}

/* A listing has one instruction a line, so a line break or zero in a name must not pass as one. */
static bool append_token(void *context, uint32_t token, cc_buffer *out)
{
    IMetaDataImport2 *metadata = context;
    cc_buffer text = {0};
    bool named = CC_CALL(metadata, IsValidToken, token) && append_any(metadata, token, &text);
    for (size_t i = 0; named && i < text.size; i++) {
        char byte = text.data[i];
        if (byte == '\n' || byte == '\0')
            cc_buffer_puts(out, byte == '\n' ? "\u240a" : "\u2400");
        else
            cc_buffer_append(out, &byte, 1);
    }
    cc_buffer_free(&text);
    return named;
}

cc_il_metadata cc_il_metadata_of(IMetaDataImport2 *metadata)
{
    return (cc_il_metadata){metadata, append_token};
}
