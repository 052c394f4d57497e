#include "layer/rules/metadata/member_flaws.h"

#include <stdlib.h>

#include "layer/rules/metadata/wording.h"
#include "layer/state/metadata/async_flags.h"
#include "layer/state/metadata/definitions.h"
#include "layer/state/version.h"
#include "log/awaitable.h"
#include "os/environment.h"

enum {
    CODE_KIND = 0x3,
    CODE_IS_RUNTIMES = 0x3,
    CODE_IS_UNMANAGED = 0x4,
    IS_SYNCHRONIZED = 0x20,
    IS_INTERNAL_CALL = 0x1000,
};

typedef struct member {
    cc_resolved token, type;
    cc_member_row row;
    cc_type_row of_type;
    cc_name name;
    bool is_static;
} member;

static bool read_member(cc_resolved token, member *read)
{
    if (!cc_read_member(token, &read->row, &read->name))
        return false;
    read->token = token;
    read->type = cc_beside(token, read->row.parent);
    read->is_static = read->row.flags & CC_MEMBER_STATIC;
    cc_read_type(read->type, &read->of_type, NULL);
    return true;
}

static const char *flaw_of_flags(const member *method, cc_il_method_head head)
{
    uint32_t flags = method->row.flags;
    bool in_interface = method->of_type.flags & CC_TYPE_INTERFACE;
    if (method->is_static == ((head.flags & CC_SIG_HAS_THIS) != 0))
        return method->is_static ? "is static, but its signature has HASTHIS"
                                 : "is not static, but its signature lacks HASTHIS";
    if (!method->is_static && method->type.token == CC_GLOBAL_TYPE)
        return "is global, but is not static";
    if (method->is_static && (flags & CC_METHOD_VIRTUAL) && !in_interface)
        return "is both static and virtual, outside an interface";
    if ((flags & CC_METHOD_ABSTRACT) && !(method->of_type.flags & CC_TYPE_ABSTRACT))
        return "is abstract, but its type is not";
    if ((flags & CC_METHOD_ABSTRACT) && !(flags & CC_METHOD_VIRTUAL) && !method->is_static)
        return "is abstract, but is not virtual";
    if (head.type_parameters != cc_generic_parameters_of(method->token, NULL))
        return "has not as many generic parameters defined as its signature says";
    return NULL;
}

static const char *flaw_of_constructor(const member *method, cc_il_method_head head,
                                       cc_il_blob result)
{
    cc_il_skip_modifiers(&result);
    bool is_void = cc_il_peek(&result) == CC_ELEMENT_VOID;
    if (cc_name_is(&method->name, u".cctor"))
        return method->is_static && is_void && head.parameters == 0
                   ? NULL
                   : "must be static, take nothing and return void";
    if (!cc_name_is(&method->name, u".ctor"))
        return NULL;
    if (method->of_type.flags & CC_TYPE_INTERFACE)
        return "is a constructor in an interface";
    return method->is_static || !is_void || (method->row.flags & CC_METHOD_VIRTUAL)
               ? "must return void, and be neither static nor virtual"
               : NULL;
}

static const char *flaw_of_import(const member *method)
{
    IMetaDataImport2 *metadata = method->token.metadata;
    mdToken library = 0;
    cc_name entry, file;
    uint32_t flags, length;
    HRESULT result = CC_CALL(metadata, GetPinvokeMap, method->token.token, &flags, entry.units,
                             CC_TYPE_NAME_ROOM, &length, &library);
    if (FAILED(result))
        return "is a P/Invoke, but has no DefinePinvokeMap";
    if (!cc_has_row(cc_beside(method->token, library)) ||
        (CC_CALL(metadata, GetModuleRefProps, library, file.units, CC_TYPE_NAME_ROOM, &length) ==
             S_OK &&
         !*file.units))
        return "is a P/Invoke, but names no library";
    return result == S_OK && !*entry.units ? "is a P/Invoke, but names no entry point" : NULL;
}

static const char *flaw_of_code(const member *method)
{
    uint32_t flags = method->row.impl_flags;
    cc_resolved object;
    if (method->row.flags & CC_METHOD_PINVOKE)
        return flaw_of_import(method);
    if ((flags & CODE_KIND) == CODE_IS_RUNTIMES)
        return cc_is_type_named(cc_beside(method->type, method->of_type.base),
                                u"System.MulticastDelegate")
                   ? NULL
                   : "has miRuntime, but is not a delegate's";
    if (flags & (CODE_KIND | CODE_IS_UNMANAGED))
        return "has the implementation flags of native code, but is not a P/Invoke";
    if ((flags & IS_INTERNAL_CALL) && cc_find_core_type(u"System.Object", &object) &&
        object.metadata != method->token.metadata)
        return "has miInternalCall, which only the core library may use";
    return (flags & IS_SYNCHRONIZED) && cc_is_value_type(method->type)
               ? "is synchronized, but its type is a value type"
               : NULL;
}

static bool is_switched_on(const char *variable)
{
    const char *value = cc_variable(variable);
    return value && strtoul(value, NULL, 16) != 0;
}

static const char *flaw_of_async_flag(const member *method)
{
    cc_resolved object;
    if (!(method->row.impl_flags & CC_IL_IMPL_ASYNC) || !cc_runtime_reads_async_flag() ||
        (cc_find_core_type(u"System.Object", &object) && object.metadata == method->token.metadata))
        return NULL;
    if (cc_runtime_major() == 10 && !is_switched_on("DOTNET_RuntimeAsync") &&
        !is_switched_on("COMPlus_RuntimeAsync"))
        return "has the runtime-async flag 0x2000, which .NET 10 refuses without "
               "DOTNET_RuntimeAsync=1";
    return cc_awaitable_of(method->token.metadata, method->token.token).returns_task
               ? NULL
               : "has the runtime-async flag 0x2000, but returns neither a Task nor a ValueTask";
}

static const char *flaw_of_override(const member *method, cc_buffer *detail)
{
    cc_binding overridden;
    if ((method->row.flags & (CC_METHOD_VIRTUAL | CC_METHOD_NEW_SLOT)) != CC_METHOD_VIRTUAL ||
        cc_find_inherited(method->token, &overridden) != CC_IL_ANSWER_YES ||
        !(overridden.row.flags & CC_METHOD_VIRTUAL))
        return NULL;
    const char *flaw = NULL;
    bool is_public = (overridden.row.flags & CC_ACCESS_MASK) == CC_ACCESS_PUBLIC;
    if (is_public && (overridden.row.flags & CC_METHOD_FINAL))
        flaw = "overrides a final method";
    else if (is_public && (method->row.flags & CC_ACCESS_MASK) < CC_ACCESS_PUBLIC)
        flaw = "is not public, but overrides a public method";
    if (flaw)
        cc_append_token(detail, overridden.member);
    return flaw;
}

static bool is_explicit_override(const member *method)
{
    IMetaDataImport2 *metadata = method->token.metadata;
    void *cursor = NULL;
    mdToken body = 0;
    while (body != method->token.token &&
           CC_CALL(metadata, EnumMethodImpls, &cursor, method->type.token, &body, &(mdToken){0}, 1,
                   &(uint32_t){0}) == S_OK)
        ;
    if (cursor)
        CC_CALL(metadata, CloseEnum, cursor);
    return body == method->token.token;
}

const char *cc_flaw_of_method(cc_resolved method, cc_buffer *detail)
{
    member read;
    if (!read_member(method, &read))
        return NULL;
    cc_il_blob signature = read.row.signature;
    cc_il_method_head head = cc_il_take_method_head(&signature);
    if (signature.failed) /* il.signature has it */
        return NULL;
    const char *flaw = flaw_of_flags(&read, head);
    flaw = flaw ? flaw : flaw_of_constructor(&read, head, signature);
    flaw = flaw ? flaw : flaw_of_code(&read);
    flaw = flaw ? flaw : flaw_of_async_flag(&read);
    if (!flaw && !read.is_static && !(read.row.flags & CC_METHOD_VIRTUAL) &&
        is_explicit_override(&read))
        return "is the body of a MethodImpl, but is not virtual";
    return flaw ? flaw : flaw_of_override(&read, detail);
}

static bool is_byref_like(cc_resolved type)
{
    return CC_CALL(type.metadata, GetCustomAttributeByName, type.token,
                   u"System.Runtime.CompilerServices.IsByRefLikeAttribute", NULL, NULL) == S_OK;
}

static bool has_offset(const member *field)
{
    IMetaDataImport2 *metadata = field->token.metadata;
    cc_buffer fields = cc_members_of(field->type, true, NULL), offsets = {0};
    uint32_t room = (uint32_t)CC_COUNT(&fields, mdToken), count = 0;
    COR_FIELD_OFFSET *each = cc_buffer_extend(&offsets, room * sizeof *each);
    bool has = !each;
    if (each && FAILED(CC_CALL(metadata, GetClassLayout, field->type.token, &(uint32_t){0}, each,
                               room, &count, &(uint32_t){0})))
        count = 0;
    for (uint32_t i = 0; each && i < count && i < room; i++)
        has |= each[i].field == field->token.token && each[i].offset != UINT32_MAX;
    cc_buffer_free(&fields);
    cc_buffer_free(&offsets);
    return has;
}

/* A class is loaded with a field only if the signature calls it a value type. */
static const char *flaw_of_field_type(const member *field, cc_buffer *detail)
{
    cc_il_blob signature = field->row.signature;
    cc_il_accept(&signature, CC_SIG_FIELD);
    cc_il_skip_modifiers(&signature);
    if (cc_il_accept(&signature, CC_ELEMENT_TYPE_VARIABLE))
        return cc_il_take_number(&signature) < cc_generic_parameters_of(field->type, NULL)
                   ? NULL
                   : "is of a type parameter that its type does not have";
    bool is_byref = cc_il_accept(&signature, CC_ELEMENT_BYREF);
    bool is_generic = !is_byref && cc_il_accept(&signature, CC_ELEMENT_GENERIC);
    if (!is_byref && cc_il_accept(&signature, CC_ELEMENT_VALUETYPE)) {
        cc_resolved named = cc_beside(field->token, cc_il_take_type_token(&signature)), type;
        if (cc_explain_missing_type(detail, named))
            return "is of a value type that does not exist";
        if (cc_find_type(named, &type) != CC_IL_ANSWER_YES)
            return NULL;
        if (!cc_is_value_type(type))
            return "is of a class, but its signature says VALUETYPE";
        if (!field->is_static && !is_generic && cc_is_same_row(type, field->type))
            return "makes its value type contain itself";
        is_byref = is_byref_like(type);
    }
    return is_byref && (field->is_static || !is_byref_like(field->type))
               ? "is a byref or a ref struct, but is not an instance field of a ref struct"
               : NULL;
}

const char *cc_flaw_of_field(cc_resolved field, cc_buffer *detail)
{
    member read;
    if (!read_member(field, &read) || (read.row.flags & CC_FIELD_LITERAL))
        return NULL;
    if ((read.row.flags & CC_ACCESS_MASK) == CC_ACCESS_MASK)
        return "has invalid access flags";
    if (!read.is_static && (read.of_type.flags & CC_TYPE_INTERFACE))
        return "is an instance field of an interface";
    if (!read.is_static && (read.of_type.flags & CC_TYPE_LAYOUT) == CC_TYPE_EXPLICIT_LAYOUT &&
        !has_offset(&read))
        return "has no offset, but its type has explicit layout";
    return flaw_of_field_type(&read, detail);
}
