#include "layer/rules/metadata/access.h"

#include <strings.h>

static bool is_attribute_for(cc_resolved attribute, const WCHAR *type, const cc_buffer *assembly)
{
    cc_resolved constructor = attribute;
    cc_member_row row;
    const void *bytes;
    uint32_t size;
    if (CC_CALL(attribute.metadata, GetCustomAttributeProps, attribute.token, NULL,
                &constructor.token, &bytes, &size) != S_OK ||
        !cc_read_member(constructor, &row, NULL) ||
        !cc_is_type_named(cc_beside(attribute, row.parent), type))
        return false;
    cc_il_blob value = {bytes, size, false};
    cc_il_skip_bytes(&value, 2); /* the prolog */
    size_t length = cc_il_take_number(&value);
    const char *name = (const char *)value.at;
    if (value.failed || length > value.left)
        return false;
    for (; length > 0 && *name == ' '; length--)
        name++;
    /* A public key may follow the name. It is not compared. */
    return length >= assembly->size &&
           strncasecmp(name, cc_buffer_text(assembly), assembly->size) == 0 &&
           (length == assembly->size || name[assembly->size] == ',' || name[assembly->size] == ' ');
}

/* Whether the assembly of `bearer` has an attribute of this type that names that of `named`. */
static bool names_assembly(IMetaDataImport2 *bearer, const WCHAR *type, IMetaDataImport2 *named)
{
    cc_name wide;
    if (!cc_read_assembly((cc_resolved){named, 0}, &wide, NULL))
        return true;
    cc_buffer name = {0};
    cc_append_name(&name, &wide);
    void *cursor = NULL;
    cc_resolved attribute = {bearer, 0};
    bool names = false;
    while (!names && CC_CALL(bearer, EnumCustomAttributes, &cursor, CC_TOKEN(CC_ROW_OF_ASSEMBLY, 1),
                             0, &attribute.token, 1, &(uint32_t){0}) == S_OK)
        names = is_attribute_for(attribute, type, &name);
    if (cursor)
        CC_CALL(bearer, CloseEnum, cursor);
    cc_buffer_free(&name);
    return names;
}

static bool sees_internals(cc_resolved user, cc_resolved owner)
{
    return user.metadata == owner.metadata ||
           names_assembly(owner.metadata,
                          u"System.Runtime.CompilerServices.InternalsVisibleToAttribute",
                          user.metadata);
}

/* A nested type may use whatever the types around it may. */
static bool is_inside(cc_resolved user, cc_resolved owner, bool or_heir)
{
    cc_type_row row;
    for (int step = 0; step < CC_DEEPEST_CHAIN && cc_read_type(user, &row, NULL); step++) {
        if (cc_is_same_row(user, owner) ||
            (or_heir && cc_derives_from(user, owner) != CC_IL_ANSWER_NO))
            return true;
        user.token = row.outer;
    }
    return false;
}

/* A protected member of an interface is open to the types that implement it. */
static bool is_family(cc_resolved user, cc_resolved owner)
{
    cc_type_row row;
    return !cc_read_type(owner, &row, NULL) || (row.flags & CC_TYPE_INTERFACE) ||
           is_inside(user, owner, true);
}

static bool is_open(cc_resolved user, cc_resolved owner, cc_access access)
{
    switch (access) {
    case CC_ACCESS_PRIVATE:
        return is_inside(user, owner, false);
    case CC_ACCESS_FAMILY_AND_ASSEMBLY:
        return is_family(user, owner) && sees_internals(user, owner);
    case CC_ACCESS_ASSEMBLY:
        return sees_internals(user, owner);
    case CC_ACCESS_FAMILY:
        return is_family(user, owner);
    case CC_ACCESS_FAMILY_OR_ASSEMBLY:
        return sees_internals(user, owner) || is_family(user, owner);
    default:
        return true;
    }
}

bool cc_may_use_member(cc_resolved user, cc_resolved owner, cc_access access)
{
    return is_open(user, owner, access) ||
           names_assembly(user.metadata, CC_IGNORES_ACCESS_CHECKS, owner.metadata);
}

cc_access cc_access_of_type(cc_resolved type)
{
    static const cc_access by_visibility[] = {
        CC_ACCESS_ASSEMBLY,
        CC_ACCESS_PUBLIC,
        CC_ACCESS_PUBLIC,
        CC_ACCESS_PRIVATE,
        CC_ACCESS_FAMILY,
        CC_ACCESS_ASSEMBLY,
        CC_ACCESS_FAMILY_AND_ASSEMBLY,
        CC_ACCESS_FAMILY_OR_ASSEMBLY,
    };
    cc_type_row row;
    return cc_read_type(type, &row, NULL) ? by_visibility[row.flags & CC_TYPE_VISIBILITY]
                                          : CC_ACCESS_PUBLIC;
}

bool cc_may_use_type(cc_resolved user, cc_resolved type, cc_resolved *barrier)
{
    cc_type_row row;
    for (int step = 0; step < CC_DEEPEST_CHAIN && cc_read_type(type, &row, NULL); step++) {
        *barrier = type;
        if (!cc_may_use_member(user, cc_beside(type, row.outer), cc_access_of_type(type)))
            return false;
        type.token = row.outer;
    }
    return true;
}

const char *cc_access_name(cc_access access)
{
    static const char *const names[CC_ACCESS_MASK + 1] = {
        [CC_ACCESS_PRIVATE] = "private",
        [CC_ACCESS_FAMILY_AND_ASSEMBLY] = "private protected",
        [CC_ACCESS_ASSEMBLY] = "internal",
        [CC_ACCESS_FAMILY] = "protected",
        [CC_ACCESS_FAMILY_OR_ASSEMBLY] = "protected internal",
    };
    return names[access] ? names[access] : "public";
}
