#include "log/struct_contents.h"

#include "il/blob.h"
#include "il/contents.h"
#include "log/definitions.h"

enum {
    EXPLICIT_LAYOUT = 0x10, /* among a type's flags */
    FIELD_IS_STATIC = 0x10,
    /* Metadata is not trusted to be free of cycles, and this runs on the stack of the app's thread.
     */
    DEEPEST = 8,
    MOST_FIELDS = 512,
    MOST_ARGUMENTS = 8
};

typedef struct scope {
    const cc_il_source *source;
    const cc_il_contents *arguments;
    uint32_t count;
    unsigned depth;
    unsigned *fields_left;
} scope;

static cc_il_contents of_struct(mdToken token, scope inside);

static cc_il_contents take_contents(cc_il_blob *blob, scope around)
{
    cc_il_skip_modifiers(blob);
    cc_il_blob type = *blob;
    cc_il_skip_types(blob, 1);
    bool instantiated = cc_il_accept(&type, CC_ELEMENT_GENERIC);
    uint8_t element = cc_il_take_byte(&type);
    if (blob->failed || ++around.depth > DEEPEST)
        return (cc_il_contents){0};
    if (element == CC_ELEMENT_TYPE_VARIABLE) {
        uint32_t index = cc_il_take_number(&type);
        return index < around.count ? around.arguments[index] : (cc_il_contents){0};
    }
    if (element != CC_ELEMENT_VALUETYPE)
        return cc_il_contents_of(element);
    mdToken token = cc_il_take_type_token(&type);
    cc_il_contents arguments[MOST_ARGUMENTS];
    uint32_t declared = instantiated ? cc_il_take_number(&type) : 0, count = 0;
    for (; count < declared && count < MOST_ARGUMENTS; count++)
        arguments[count] = take_contents(&type, around);
    return of_struct(token,
                     (scope){around.source, arguments, count, around.depth, around.fields_left});
}

static bool has_attribute(cc_resolved type, const WCHAR *name)
{
    return CC_CALL(type.metadata, GetCustomAttributeByName, type.token, name, NULL, NULL) == S_OK;
}

static bool is_sum_of_fields(cc_resolved type)
{
    uint32_t flags = 0, packing, count, size = 0;
    mdToken base;
    CC_CALL(type.metadata, GetTypeDefProps, type.token, NULL, 0, NULL, &flags, &base);
    CC_CALL(type.metadata, GetClassLayout, type.token, &packing, NULL, 0, &count, &size);
    /* Compilers give an empty struct the size 1. The runtime gives Vector<T> the processor's. */
    return !(flags & EXPLICIT_LAYOUT) && size <= 1 &&
           !has_attribute(type, u"System.Runtime.CompilerServices.InlineArrayAttribute") &&
           !has_attribute(type, u"System.Runtime.CompilerServices.IntrinsicAttribute");
}

static cc_il_contents of_field(mdToken field, scope inside)
{
    uint32_t flags, size;
    const uint8_t *bytes;
    if (*inside.fields_left == 0 ||
        FAILED(CC_CALL(inside.source->metadata, GetFieldProps, field, NULL, NULL, 0, NULL, &flags,
                       &bytes, &size, NULL, NULL, NULL)))
        return (cc_il_contents){0};
    --*inside.fields_left;
    cc_il_blob blob = {bytes, .left = size};
    cc_il_take_byte(&blob);
    return flags & FIELD_IS_STATIC ? (cc_il_contents){.known = true} : take_contents(&blob, inside);
}

static cc_il_contents of_struct(mdToken token, scope inside)
{
    cc_resolved type;
    if (!cc_resolve_type(inside.source, token, &type) || !is_sum_of_fields(type))
        return (cc_il_contents){0};
    const cc_il_source home = {type.metadata, inside.source->find_assembly,
                               .context = inside.source->context};
    inside.source = &home;
    cc_il_contents sum = {.known = true};
    void *cursor = NULL;
    mdToken field;
    uint32_t fetched;
    while (sum.known &&
           CC_CALL(type.metadata, EnumFields, &cursor, type.token, &field, 1, &fetched) == S_OK) {
        cc_il_contents each = of_field(field, inside);
        sum =
            (cc_il_contents){each.known, sum.integer_bytes + each.integer_bytes,
                             sum.float_bytes + each.float_bytes, sum.references + each.references};
    }
    if (cursor)
        CC_CALL(type.metadata, CloseEnum, cursor);
    return sum;
}

cc_il_contents cc_struct_contents(const cc_il_source *source, mdToken type,
                                  const cc_il_contents *arguments, uint32_t count)
{
    return of_struct(type, (scope){source, arguments, count, 0, &(unsigned){MOST_FIELDS}});
}
