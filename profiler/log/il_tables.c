#include "log/il_tables.h"

#include "il/blob.h"
#include "log/awaitable.h"
#include "log/definitions.h"
#include "log/struct_contents.h"
#include "log/tokens.h"

enum {
    TYPE_IS_INTERFACE = 0x20, /* among a type's flags */
    FIELD_IS_STATIC = 0x10,
    /* Among a generic parameter's flags. */
    MUST_BE_CLASS = 0x04,
    MUST_BE_STRUCT = 0x08,
    ALLOWS_BYREF_LIKE = 0x20
};

/* A value of `known`: these flags, and above them the other fields of a cc_il_type. */
enum {
    WAS_SOUGHT = 1,
    WAS_FOUND = 2,
    IS_VALUE_TYPE = 4,
    IS_BYREF_LIKE = 8,
    IS_INTERFACE = 16,
    ELEMENT_SHIFT = 8,
    PARAMETERS_SHIFT = 16,
    NAME_SHIFT = 32
};

static bool is_named(IMetaDataImport2 *metadata, mdToken type, const char *name)
{
    char storage[128];
    cc_buffer text = cc_buffer_over(storage, sizeof storage);
    bool is = CC_TOKEN_TABLE(type) != CC_TABLE_TYPE_SPEC &&
              cc_append_type_name(metadata, type, &text) && strcmp(text.data, name) == 0;
    cc_buffer_free(&text);
    return is;
}

static HRESULT read_field(IMetaDataImport2 *metadata, mdToken token, cc_il_row *row)
{
    uint32_t flags = 0;
    HRESULT result = CC_CALL(metadata, GetFieldProps, token, &row->parent, NULL, 0, NULL, &flags,
                             &row->signature, &row->signature_size, NULL, NULL, NULL);
    row->static_field = flags & FIELD_IS_STATIC;
    return result;
}

static bool is_text(const WCHAR *name, const char *text)
{
    for (; *text && *name == *text; text++)
        name++;
    return !*name && !*text;
}

/* A MethodDef or a MemberRef. */
static HRESULT read_member(const cc_il_source *source, mdToken token, cc_il_row *row)
{
    IMetaDataImport2 *metadata = source->metadata;
    WCHAR name[CC_TYPE_NAME_ROOM];
    uint32_t length;
    bool is_defined = CC_TOKEN_TABLE(token) == CC_TABLE_METHOD;
    HRESULT result =
        is_defined
            ? CC_CALL(metadata, GetMethodProps, token, &row->parent, name, CC_LENGTH(name), &length,
                      NULL, &row->signature, &row->signature_size, NULL, &row->impl_flags)
            : CC_CALL(metadata, GetMemberRefProps, token, &row->parent, name, CC_LENGTH(name),
                      &length, &row->signature, &row->signature_size);
    bool has_flag = row->impl_flags & CC_IL_IMPL_ASYNC;
    if (is_defined && source->is_async && source->is_async(metadata, token, has_flag) != has_flag)
        row->impl_flags ^= CC_IL_IMPL_ASYNC;
    if (result != S_OK)
        return result;
    row->constructs = is_text(name, ".ctor");
    row->awaits = (is_text(name, "Await") || is_text(name, "AwaitAwaiter") ||
                   is_text(name, "UnsafeAwaitAwaiter")) &&
                  is_named(metadata, row->parent, "System.Runtime.CompilerServices.AsyncHelpers");
    return result;
}

static HRESULT read_row(const cc_il_source *source, mdToken token, cc_il_row *row)
{
    IMetaDataImport2 *metadata = source->metadata;
    const uint8_t **bytes = &row->signature;
    uint32_t *size = &row->signature_size;
    switch (CC_TOKEN_TABLE(token)) {
    case CC_TABLE_METHOD:
    case CC_TABLE_MEMBER_REF:
        return read_member(source, token, row);
    case CC_TABLE_FIELD:
        return read_field(metadata, token, row);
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
    cc_il_source *source = context;
    uint64_t place = cc_map_get(&source->places, token);
    if (place != 0) {
        *row = CC_ITEMS(&source->rows, cc_il_row)[place - 1];
        return CC_IL_ANSWER_YES;
    }
    if (!CC_CALL(source->metadata, IsValidToken, token))
        return CC_IL_ANSWER_NO;
    if (FAILED(read_row(source, token, row))) {
        *row = (cc_il_row){0};
        return CC_IL_ANSWER_UNKNOWN;
    }
    cc_buffer_append(&source->rows, row, sizeof *row);
    if (!source->rows.failed)
        cc_map_put(&source->places, token, CC_COUNT(&source->rows, cc_il_row));
    return CC_IL_ANSWER_YES;
}

typedef struct parameter {
    mdToken token;
    uint32_t flags;
} parameter;

/* Counts the generic parameters of `owner`. `found`, unless it is null, gets the one at `index`. */
static uint32_t read_parameters(cc_resolved owner, uint32_t index, parameter *found)
{
    void *cursor = NULL;
    mdToken each;
    uint32_t fetched, count = 0;
    for (; CC_CALL(owner.metadata, EnumGenericParams, &cursor, owner.token, &each, 1, &fetched) ==
           S_OK;
         count++) {
        uint32_t position, its_flags;
        if (found &&
            SUCCEEDED(CC_CALL(owner.metadata, GetGenericParamProps, each, &position, &its_flags,
                              NULL, NULL, NULL, 0, NULL)) &&
            position == index)
            *found = (parameter){each, its_flags};
    }
    if (cursor)
        CC_CALL(owner.metadata, CloseEnum, cursor);
    return count;
}

static uint8_t primitive_named(const char *name)
{
    static const char *const names[] = {
        [CC_ELEMENT_BOOL] = "System.Boolean",   [CC_ELEMENT_CHAR] = "System.Char",
        [CC_ELEMENT_INT8] = "System.SByte",     [CC_ELEMENT_UINT8] = "System.Byte",
        [CC_ELEMENT_INT16] = "System.Int16",    [CC_ELEMENT_UINT16] = "System.UInt16",
        [CC_ELEMENT_INT32] = "System.Int32",    [CC_ELEMENT_UINT32] = "System.UInt32",
        [CC_ELEMENT_INT64] = "System.Int64",    [CC_ELEMENT_UINT64] = "System.UInt64",
        [CC_ELEMENT_FLOAT32] = "System.Single", [CC_ELEMENT_FLOAT64] = "System.Double",
        [CC_ELEMENT_NINT] = "System.IntPtr",    [CC_ELEMENT_NUINT] = "System.UIntPtr",
    };
    for (size_t element = 0; element < CC_LENGTH(names); element++) {
        if (names[element] && strcmp(names[element], name) == 0)
            return (uint8_t)element;
    }
    return 0;
}

/* The type of an enum's one instance field, or 0 if it has none yet. */
static uint8_t underlying_element(cc_resolved type)
{
    void *cursor = NULL;
    mdToken field;
    uint32_t fetched;
    cc_il_row row = {.static_field = true};
    while (row.static_field &&
           CC_CALL(type.metadata, EnumFields, &cursor, type.token, &field, 1, &fetched) == S_OK)
        read_field(type.metadata, field, &row);
    if (cursor)
        CC_CALL(type.metadata, CloseEnum, cursor);
    cc_il_blob blob = {row.signature, .left = row.static_field ? 0 : row.signature_size};
    cc_il_take_byte(&blob);
    cc_il_skip_modifiers(&blob);
    return cc_il_take_byte(&blob);
}

static uint64_t learn_value_type(cc_resolved type, mdToken base, bool is_enum)
{
    char storage[128];
    cc_buffer name = cc_buffer_over(storage, sizeof storage);
    cc_append_type_name(type.metadata, type.token, &name);
    /* Only the core library defines System.ValueType, and so the primitive types. */
    bool may_be_primitive = CC_TOKEN_TABLE(base) == CC_TABLE_TYPE_DEF;
    uint64_t element = is_enum            ? underlying_element(type)
                       : may_be_primitive ? primitive_named(cc_buffer_text(&name))
                                          : 0;
    uint64_t facts = IS_VALUE_TYPE | element << ELEMENT_SHIFT |
                     (uint64_t)cc_il_name_hash(cc_buffer_text(&name)) << NAME_SHIFT;
    cc_buffer_free(&name);
    if (CC_CALL(type.metadata, GetCustomAttributeByName, type.token,
                u"System.Runtime.CompilerServices.IsByRefLikeAttribute", NULL, NULL) == S_OK)
        facts |= IS_BYREF_LIKE;
    return facts;
}

/* The runtime loads a facade only once compiled code needs it, and so after a body that first
 * refers to it was verified. What a facade forwards and the core library defines is one type. */
static IMetaDataImport2 *find_past_facades(void *context, const char *name)
{
    const cc_il_source *source = context;
    IMetaDataImport2 *found = source->find_assembly(source->context, name);
    bool is_facade = strcmp(name, "System.Runtime") == 0 || strcmp(name, "mscorlib") == 0 ||
                     strcmp(name, "netstandard") == 0;
    return found || !is_facade ? found
                               : source->find_assembly(source->context, "System.Private.CoreLib");
}

static cc_il_source past_facades(cc_il_source *source)
{
    return (cc_il_source){source->metadata, source->find_assembly ? find_past_facades : NULL,
                          .context = source};
}

static bool resolve(cc_il_source *source, mdToken token, cc_resolved *found)
{
    cc_il_source wider = past_facades(source);
    return cc_resolve_type(&wider, token, found);
}

static uint64_t learn_type(cc_il_source *source, mdToken token)
{
    cc_resolved type;
    mdToken base;
    uint32_t flags;
    if (!resolve(source, token, &type) ||
        FAILED(CC_CALL(type.metadata, GetTypeDefProps, type.token, NULL, 0, NULL, &flags, &base)))
        return WAS_SOUGHT;
    uint64_t facts = WAS_SOUGHT | WAS_FOUND | (flags & TYPE_IS_INTERFACE ? IS_INTERFACE : 0);
    bool is_enum = is_named(type.metadata, base, "System.Enum");
    if (is_enum || (is_named(type.metadata, base, "System.ValueType") &&
                    !is_named(type.metadata, type.token, "System.Enum")))
        facts |= learn_value_type(type, base, is_enum);
    /* A profiler may not have finished defining it. */
    if (is_enum && (uint8_t)(facts >> ELEMENT_SHIFT) == 0)
        return WAS_SOUGHT;
    return facts | (uint64_t)(uint16_t)read_parameters(type, 0, NULL) << PARAMETERS_SHIFT;
}

static bool get_type(void *context, uint32_t token, cc_il_type *type)
{
    cc_il_source *source = context;
    uint64_t facts = cc_map_get(&source->known, token);
    if (facts == 0) {
        facts = learn_type(source, token);
        cc_map_put(&source->known, token, facts);
    }
    *type = (cc_il_type){facts & IS_VALUE_TYPE,
                         facts & IS_BYREF_LIKE,
                         facts & IS_INTERFACE,
                         (uint16_t)(facts >> PARAMETERS_SHIFT),
                         (uint8_t)(facts >> ELEMENT_SHIFT),
                         (uint32_t)(facts >> NAME_SHIFT)};
    return facts & WAS_FOUND;
}

static cc_il_answer parameter_allows(cc_resolved owner, uint32_t index)
{
    parameter found = {0};
    if (index >= read_parameters(owner, index, &found))
        return CC_IL_ANSWER_UNKNOWN;
    return found.flags & ALLOWS_BYREF_LIKE ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO;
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
        !resolve(source, plain_type(source, parent), &type))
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
    if (CC_TOKEN_TABLE(owner) != CC_TABLE_METHOD && !resolve(source, owner, &found))
        return CC_IL_ANSWER_UNKNOWN;
    return parameter_allows(found, index);
}

/* Whether only a reference type can meet this constraint. */
static cc_il_answer demands_reference(cc_il_source *source, mdToken constraint)
{
    mdToken owner, token;
    cc_il_type type;
    if (FAILED(
            CC_CALL(source->metadata, GetGenericParamConstraintProps, constraint, &owner, &token)))
        return CC_IL_ANSWER_UNKNOWN;
    token = plain_type(source, token);
    if (CC_TOKEN_ROW(token) == 0 || !get_type(source, token, &type))
        return CC_IL_ANSWER_UNKNOWN;
    bool admits_structs = type.interface || type.value_type ||
                          is_named(source->metadata, token, "System.Object") ||
                          is_named(source->metadata, token, "System.ValueType") ||
                          is_named(source->metadata, token, "System.Enum");
    return admits_structs ? CC_IL_ANSWER_NO : CC_IL_ANSWER_YES;
}

static cc_il_answer is_always_reference(void *context, uint32_t owner, uint32_t index)
{
    cc_il_source *source = context;
    parameter found = {0};
    read_parameters((cc_resolved){source->metadata, owner}, index, &found);
    if (found.token == 0)
        return CC_IL_ANSWER_UNKNOWN;
    if (found.flags & (MUST_BE_CLASS | MUST_BE_STRUCT))
        return found.flags & MUST_BE_CLASS ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO;
    void *cursor = NULL;
    mdToken constraint;
    uint32_t fetched;
    cc_il_answer answer = CC_IL_ANSWER_NO;
    while (answer != CC_IL_ANSWER_YES &&
           CC_CALL(source->metadata, EnumGenericParamConstraints, &cursor, found.token, &constraint,
                   1, &fetched) == S_OK) {
        cc_il_answer each = demands_reference(source, constraint);
        answer = each == CC_IL_ANSWER_NO ? answer : each;
    }
    if (cursor)
        CC_CALL(source->metadata, CloseEnum, cursor);
    return answer;
}

static cc_il_contents get_contents(void *context, uint32_t token, const cc_il_contents *arguments,
                                   uint32_t count)
{
    cc_il_source wider = past_facades(context);
    return cc_struct_contents(&wider, token, arguments, count);
}

/* An explicit override may have any name, so a type that has one is not judged. */
static cc_il_answer inherits(void *context, uint32_t token, uint32_t method)
{
    cc_il_source *source = context;
    WCHAR name[CC_TYPE_NAME_ROOM];
    uint32_t length, namesakes = 0, overrides = 0;
    mdToken found, declaration;
    cc_resolved type;
    HRESULT named = E_FAIL;
    if (CC_TOKEN_TABLE(method) == CC_TABLE_MEMBER_REF)
        named = CC_CALL(source->metadata, GetMemberRefProps, method, NULL, name, CC_TYPE_NAME_ROOM,
                        &length, NULL, NULL);
    else if (CC_TOKEN_TABLE(method) == CC_TABLE_METHOD)
        named = CC_CALL(source->metadata, GetMethodProps, method, NULL, name, CC_TYPE_NAME_ROOM,
                        &length, NULL, NULL, NULL, NULL, NULL);
    if (named != S_OK || !resolve(source, token, &type))
        return CC_IL_ANSWER_UNKNOWN;
    void *cursors[2] = {0};
    CC_CALL(type.metadata, EnumMethodsWithName, &cursors[0], type.token, name, &found, 1,
            &namesakes);
    CC_CALL(type.metadata, EnumMethodImpls, &cursors[1], type.token, &found, &declaration, 1,
            &overrides);
    for (size_t i = 0; i < CC_LENGTH(cursors); i++) {
        if (cursors[i])
            CC_CALL(type.metadata, CloseEnum, cursors[i]);
    }
    return namesakes + overrides == 0 ? CC_IL_ANSWER_YES : CC_IL_ANSWER_UNKNOWN;
}

static bool is_task(void *context, uint32_t type)
{
    return cc_is_task_type(((const cc_il_source *)context)->metadata, type);
}

cc_il_tables cc_il_tables_of(cc_il_source *source)
{
    return (cc_il_tables){cc_il_metadata_of(source->metadata),
                          source,
                          get_row,
                          get_type,
                          allows_byref_like,
                          is_always_reference,
                          get_contents,
                          inherits,
                          is_task};
}

void cc_il_source_free(cc_il_source *source)
{
    cc_map_free(&source->known);
    cc_map_free(&source->places);
    cc_buffer_free(&source->rows);
}
