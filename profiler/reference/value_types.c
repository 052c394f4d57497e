#include "reference/value_types.h"

#include "base/hash.h"
#include "base/map.h"
#include "log/describe.h"
#include "log/modules.h"
#include "log/tokens.h"
#include "log/visit.h"
#include "os/thread.h"

/* An element type, or a hash of a struct's definition and its type arguments' keys. All reference
 * types share one, since they give a struct the same layout. */
typedef uint64_t type_key;

enum {
    DEEPEST_ARGUMENT = 16,
    AMBIGUOUS = 1,
    FIELD_SPECIAL_TO_RUNTIME = 0x400
};

static cc_lock writing = CC_LOCK_INITIALIZER;
static cc_map structs;     /* from a key to a ClassID */
static cc_map definitions; /* from a name to the key of its definition, for TypeRefs */
static cc_map in_core;     /* the keys of the core library's definitions */

static const char *const primitives[] = {
    [CC_VALUE_BOOL] = "System.Boolean",   [CC_VALUE_CHAR] = "System.Char",
    [CC_VALUE_INT8] = "System.SByte",     [CC_VALUE_UINT8] = "System.Byte",
    [CC_VALUE_INT16] = "System.Int16",    [CC_VALUE_UINT16] = "System.UInt16",
    [CC_VALUE_INT32] = "System.Int32",    [CC_VALUE_UINT32] = "System.UInt32",
    [CC_VALUE_INT64] = "System.Int64",    [CC_VALUE_UINT64] = "System.UInt64",
    [CC_VALUE_FLOAT32] = "System.Single", [CC_VALUE_FLOAT64] = "System.Double",
    [CC_ELEMENT_NINT] = "System.IntPtr",  [CC_ELEMENT_NUINT] = "System.UIntPtr",
};

typedef struct class_facts {
    ModuleID module;
    mdToken token;
    ClassID parent;
    cc_type_arguments arguments;
} class_facts;

static bool ask_about(ClassID class, class_facts *facts)
{
    return class != 0 &&
           SUCCEEDED(CC_CALL(cc_info(), GetClassIDInfo2, class, &facts->module, &facts->token,
                             &facts->parent, CC_MOST_TYPE_ARGUMENTS, &facts->arguments.count,
                             facts->arguments.classes)) &&
           facts->arguments.count < CC_MOST_TYPE_ARGUMENTS;
}

static type_key combine(type_key key, uint64_t part)
{
    return key && part ? cc_hash(key, &part, sizeof part) | UINT64_C(1) << 63 : CC_VALUE_UNKNOWN;
}

static type_key key_of_definition(ModuleID module, mdToken type)
{
    return combine(combine(CC_HASH_START, module), type);
}

static uint64_t key_of_name(IMetaDataImport2 *metadata, mdToken type, uint32_t arity)
{
    char storage[128];
    cc_buffer name = cc_buffer_over(storage, sizeof storage);
    bool named = metadata && cc_append_type_name(metadata, type, &name) && !name.failed;
    uint64_t key = named ? combine(cc_hash_text(CC_HASH_START, name.data), arity + 1) : 0;
    cc_buffer_free(&name);
    return key;
}

static bool is_core(ModuleID id)
{
    const cc_module *module = cc_module_of(id);
    return module && strcmp(cc_buffer_text(&module->name), "System.Private.CoreLib.dll") == 0;
}

/* The place in `names` of the core library's class, or 0. */
static size_t find_core_class(const class_facts *facts, const char *const *names, size_t count)
{
    if (!is_core(facts->module))
        return 0;
    char storage[128];
    cc_buffer name = cc_buffer_over(storage, sizeof storage);
    IMetaDataImport2 *metadata = cc_module_metadata(facts->module);
    size_t place = metadata && cc_append_type_name(metadata, facts->token, &name) ? count - 1 : 0;
    while (place > 0 && (!names[place] || strcmp(names[place], cc_buffer_text(&name)) != 0))
        place--;
    cc_buffer_free(&name);
    return place;
}

bool cc_is_core_class(ClassID class, const char *name)
{
    class_facts facts;
    return ask_about(class, &facts) && find_core_class(&facts, (const char *[]){NULL, name}, 2);
}

static bool is_struct(const class_facts *facts)
{
    static const char *const bases[] = {NULL, "System.ValueType", "System.Enum"};
    class_facts parent;
    return ask_about(facts->parent, &parent) && find_core_class(&parent, bases, CC_LENGTH(bases)) &&
           !find_core_class(facts, bases, CC_LENGTH(bases));
}

static type_key key_of_class(ClassID class, unsigned depth)
{
    uint32_t element_type, rank;
    ClassID element;
    if (class != 0 &&
        CC_CALL(cc_info(), IsArrayClass, class, &element_type, &element, &rank) == S_OK)
        return CC_ELEMENT_OBJECT;
    class_facts facts;
    if (depth > DEEPEST_ARGUMENT || !ask_about(class, &facts))
        return CC_VALUE_UNKNOWN;
    if (!is_struct(&facts))
        return CC_ELEMENT_OBJECT;
    size_t primitive = find_core_class(&facts, primitives, CC_LENGTH(primitives));
    if (primitive)
        return primitive;
    type_key key = key_of_definition(facts.module, facts.token);
    for (uint32_t i = 0; i < facts.arguments.count; i++)
        key = combine(key, key_of_class(facts.arguments.classes[i], depth + 1));
    return key;
}

/* An open generic type loads too, and has no layout. */
static bool is_open(IMetaDataImport2 *metadata, const class_facts *facts)
{
    cc_buffer parameters = {0};
    if (facts->arguments.count == 0)
        cc_append_type_parameters(metadata, facts->token, &parameters);
    bool open = parameters.size > 0;
    cc_buffer_free(&parameters);
    return open;
}

static bool can_unload(ClassID class)
{
    cc_description description = {0};
    bool can = !cc_describe(CC_ID_CLASS, class, &description) || description.unload_bits != 0;
    cc_buffer_free(&description.name);
    return can;
}

void cc_value_types_note(ClassID loaded)
{
    class_facts facts;
    if (!ask_about(loaded, &facts) || !is_struct(&facts))
        return;
    IMetaDataImport2 *metadata = cc_module_metadata(facts.module);
    if (!metadata || is_open(metadata, &facts))
        return;
    uint64_t name = key_of_name(metadata, facts.token, facts.arguments.count);
    type_key definition = key_of_definition(facts.module, facts.token);
    type_key key = can_unload(loaded) ? CC_VALUE_UNKNOWN : key_of_class(loaded, 0);
    bool core = is_core(facts.module);

    cc_lock_take(&writing);
    if (core)
        cc_map_put(&in_core, definition, true);
    if (name) {
        type_key earlier = cc_map_get(&definitions, name);
        cc_map_put(&definitions, name, earlier && earlier != definition ? AMBIGUOUS : definition);
    }
    if (key > CC_LAST_ELEMENT && !cc_map_get(&structs, key))
        cc_map_put(&structs, key, loaded);
    cc_lock_drop(&writing);
}

static type_key key_of_token(const cc_type_scope *scope, mdToken type, uint32_t arity)
{
    if (CC_TOKEN_TABLE(type) == CC_TABLE_TYPE_DEF)
        return key_of_definition(scope->module, type);
    uint64_t name = key_of_name(scope->metadata, type, arity);
    type_key key = name ? cc_map_get(&definitions, name) : CC_VALUE_UNKNOWN;
    /* A field's type may never be reported, which would leave another of its name unchallenged. */
    bool sure = key > AMBIGUOUS && (!scope->of_fields || cc_map_get(&in_core, key));
    return sure ? key : CC_VALUE_UNKNOWN;
}

static type_key key_of_variable(const cc_type_arguments *arguments, uint32_t index)
{
    return index < arguments->count ? key_of_class(arguments->classes[index], 0) : CC_VALUE_UNKNOWN;
}

static type_key take_key(cc_il_blob *signature, const cc_type_scope *scope)
{
    /* Skipping first also refuses a signature that is nested too deeply. */
    cc_il_blob type = *signature;
    cc_il_skip_types(signature, 1);
    if (signature->failed)
        return CC_VALUE_UNKNOWN;
    cc_il_skip_modifiers(&type);
    uint8_t element = cc_il_take_byte(&type);
    switch (element) {
    case CC_ELEMENT_STRING:
    case CC_ELEMENT_CLASS:
    case CC_ELEMENT_ARRAY:
    case CC_ELEMENT_VECTOR:
        return CC_ELEMENT_OBJECT;
    case CC_ELEMENT_FUNCTION_POINTER:
        return CC_ELEMENT_POINTER;
    case CC_ELEMENT_TYPEDREF:
        return CC_VALUE_UNKNOWN;
    case CC_ELEMENT_TYPE_VARIABLE:
        return key_of_variable(&scope->of_class, cc_il_take_number(&type));
    case CC_ELEMENT_METHOD_VARIABLE:
        return key_of_variable(&scope->of_method, cc_il_take_number(&type));
    case CC_ELEMENT_VALUETYPE:
        return key_of_token(scope, cc_il_take_type_token(&type), 0);
    case CC_ELEMENT_GENERIC: {
        if (cc_il_take_byte(&type) != CC_ELEMENT_VALUETYPE)
            return CC_ELEMENT_OBJECT;
        mdToken generic = cc_il_take_type_token(&type);
        uint32_t count = cc_il_take_number(&type);
        type_key key = key_of_token(scope, generic, count);
        while (key && count-- > 0)
            key = combine(key, take_key(&type, scope));
        return key;
    }
    default:
        return element;
    }
}

static cc_value_type look_up(type_key key)
{
    return key > CC_LAST_ELEMENT ? cc_map_get(&structs, key) : key;
}

/* The runtime lays out a field of an enum type without ever reporting that the enum has loaded. */
static cc_value_type underlying_type(cc_il_blob type, const cc_type_scope *scope)
{
    cc_il_skip_modifiers(&type);
    mdToken token = cc_il_accept(&type, CC_ELEMENT_VALUETYPE) ? cc_il_take_type_token(&type) : 0;
    mdToken field;
    uint32_t flags, size;
    const uint8_t *signature;
    if (CC_TOKEN_TABLE(token) != CC_TABLE_TYPE_DEF ||
        FAILED(CC_CALL(scope->metadata, FindField, token, u"value__", NULL, 0, &field)) ||
        FAILED(CC_CALL(scope->metadata, GetFieldProps, field, NULL, NULL, 0, NULL, &flags,
                       &signature, &size, NULL, NULL, NULL)))
        return CC_VALUE_UNKNOWN;
    bool is_enum = (flags & FIELD_SPECIAL_TO_RUNTIME) && size == 2 &&
                   signature[1] < CC_LENGTH(primitives) && primitives[signature[1]];
    return is_enum ? signature[1] : CC_VALUE_UNKNOWN;
}

cc_value_type cc_value_type_take(cc_il_blob *signature, const cc_type_scope *scope)
{
    cc_il_blob start = *signature;
    cc_value_type type = look_up(take_key(signature, scope));
    return type != CC_VALUE_UNKNOWN ? type : underlying_type(start, scope);
}

cc_value_type cc_value_type_of(ClassID class)
{
    return look_up(key_of_class(class, 0));
}

bool cc_type_scope_of(ClassID class, cc_type_scope *scope)
{
    class_facts facts;
    if (!ask_about(class, &facts))
        return false;
    scope->module = facts.module;
    scope->metadata = cc_module_metadata(facts.module);
    scope->of_class = facts.arguments;
    return scope->metadata;
}
