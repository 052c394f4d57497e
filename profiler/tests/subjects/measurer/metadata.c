#include "measure.h"

#define LIST(object, method, output, ...)                                                          \
    do {                                                                                           \
        void *cursor = NULL;                                                                       \
        MEASURE(object, method, output, &cursor, __VA_ARGS__, ROOM, &size);                        \
        CC_CALL(object, CloseEnum, cursor);                                                        \
    } while (0)

/* `table` is a token's top byte. */
#define EACH_ROW(table, token)                                                                     \
    for (mdToken token = (table) << 24 | 1; CC_CALL(import, IsValidToken, token); (token)++)

/* The first output is the name, and the second the signature. */
#define MEMBER(method, token, owner, flags, ...)                                                   \
    do {                                                                                           \
        MEASURE(import, method, name, token, owner, spare, ROOM, &size, flags, spare, spare,       \
                __VA_ARGS__);                                                                      \
        MEASURE(import, method, signature, token, owner, NULL, 0, spare, flags, spare, &size,      \
                __VA_ARGS__);                                                                      \
    } while (0)

/* ASSEMBLYMETADATA */
typedef struct assembly_details {
    uint16_t version[4];
    WCHAR *culture;
    uint32_t culture_length;
    void *unused[4];
} assembly_details;

static void measure_type(IMetaDataImport2 *import, mdToken type)
{
    MEASURE(import, GetTypeDefProps, name, type, spare, ROOM, &size, spare, spare);
    MEASURE(import, GetClassLayout, fields, type, spare, spare, ROOM, &size, spare);
    LIST(import, EnumInterfaceImpls, implementations, type, spare);
    LIST(import, EnumMembers, members, type, spare);
    LIST(import, EnumMethods, methods, type, spare);
    LIST(import, EnumFields, fields, type, spare);
    LIST(import, EnumMembersWithName, members, type, u"Same", spare);
    LIST(import, EnumMethodsWithName, methods, type, u"Same", spare);
    LIST(import, EnumFieldsWithName, fields, type, u"Same", spare);
    LIST(import, EnumMethodImpls, bodies, type, spare, spare);
    LIST(import, EnumMethodImpls, declarations, type, spare, spare);
    LIST(import, EnumProperties, properties, type, spare);
    LIST(import, EnumEvents, events, type, spare);
    LIST(import, EnumGenericParams, parameters, type, spare);
}

static void measure_method(IMetaDataImport2 *import, mdToken method)
{
    MEMBER(GetMethodProps, method, spare, spare, spare, spare);
    MEMBER(GetMemberProps, method, spare, spare, spare, spare, spare, spare, spare);
    MEASURE(import, GetPinvokeMap, name, method, spare, spare, ROOM, &size, spare);
    LIST(import, EnumParams, parameters, method, spare);
    LIST(import, EnumMethodSemantics, owners, method, spare);
}

static void measure_members(IMetaDataImport2 *import)
{
    EACH_ROW(0x04, field)
    MEMBER(GetFieldProps, field, spare, spare, spare, spare, spare);
    EACH_ROW(0x06, method)
    measure_method(import, method);
    EACH_ROW(0x08, parameter)
    MEASURE(import, GetParamProps, name, parameter, spare, spare, spare, ROOM, &size, spare, spare,
            spare, spare);
    EACH_ROW(0x14, event)
    {
        MEASURE(import, GetEventProps, name, event, spare, spare, ROOM, &size, spare, spare, spare,
                spare, spare, NULL, 0, spare);
        MEASURE(import, GetEventProps, others, event, spare, NULL, 0, spare, spare, spare, spare,
                spare, spare, spare, ROOM, &size);
    }
    EACH_ROW(0x17, property)
    {
        MEMBER(GetPropertyProps, property, spare, spare, spare, spare, spare, spare, spare, NULL, 0,
               spare);
        MEASURE(import, GetPropertyProps, others, property, spare, NULL, 0, spare, spare, spare,
                spare, spare, spare, spare, spare, spare, spare, ROOM, &size);
    }
    EACH_ROW(0x2a, generic)
    {
        MEASURE(import, GetGenericParamProps, name, generic, spare, spare, spare, spare, spare,
                ROOM, &size);
        LIST(import, EnumGenericParamConstraints, constraints, generic, spare);
    }
}

static void measure_references(IMetaDataImport2 *import)
{
    EACH_ROW(0x01, type)
    {
        MEASURE(import, GetTypeRefProps, name, type, spare, spare, ROOM, &size);
        /* Each call reads the whole table. */
        if (CC_TOKEN_ROW(type) < 16)
            LIST(import, EnumMemberRefs, references, type, spare);
    }
    EACH_ROW(0x0a, member)
    {
        MEASURE(import, GetMemberRefProps, name, member, spare, spare, ROOM, &size, spare, spare);
        MEASURE(import, GetMemberRefProps, signature, member, spare, NULL, 0, spare, spare, &size);
    }
    EACH_ROW(0x11, token)
    MEASURE(import, GetSigFromToken, signature, token, spare, &size);
    EACH_ROW(0x1a, library)
    MEASURE(import, GetModuleRefProps, name, library, spare, ROOM, &size);
    EACH_ROW(0x1b, type)
    MEASURE(import, GetTypeSpecFromToken, signature, type, spare, &size);
    EACH_ROW(0x2b, method)
    MEASURE(import, GetMethodSpecProps, signature, method, spare, spare, &size);
}

static void measure_module(IMetaDataImport2 *import)
{
    MEASURE(import, GetScopeProps, name, spare, ROOM, &size, spare);
    MEASURE(import, GetVersionString, version, spare, ROOM, &size);
    LIST(import, EnumTypeDefs, types, spare);
    LIST(import, EnumTypeRefs, references, spare);
    LIST(import, EnumModuleRefs, references, spare);
    LIST(import, EnumSignatures, signatures, spare);
    LIST(import, EnumTypeSpecs, types, spare);
    LIST(import, EnumUserStrings, strings, spare);
    LIST(import, EnumPermissionSets, permissions, 0, 0, spare);
    LIST(import, EnumCustomAttributes, attributes, 0, 0, spare);
    LIST(import, EnumMethodSpecs, instantiations, 0, spare);

    void *strings = NULL;
    mdToken literal;
    while (CC_CALL(import, EnumUserStrings, &strings, &literal, 1, spare) == S_OK)
        MEASURE(import, GetUserString, text, literal, spare, ROOM, &size);
    CC_CALL(import, CloseEnum, strings);
}

static void measure_manifest(IMetaDataImport2 *import, IMetaDataAssemblyImport *manifest)
{
    EACH_ROW(0x20, assembly)
    MEASURE(manifest, GetAssemblyProps, name, assembly, spare, spare, spare, spare, ROOM, &size,
            NULL, spare);
    EACH_ROW(0x23, reference)
    {
        assembly_details details = {.culture = spare, .culture_length = ROOM};
        MEASURE(manifest, GetAssemblyRefProps, name, reference, spare, spare, spare, ROOM, &size,
                (ASSEMBLYMETADATA *)&details, spare, spare, spare);
        note("GetAssemblyRefProps.details", details.culture_length < ROOM ? S_OK : E_FAIL,
             &details.culture_length);
    }
    EACH_ROW(0x26, file)
    MEASURE(manifest, GetFileProps, name, file, spare, ROOM, &size, spare, spare, spare);
    EACH_ROW(0x27, type)
    MEASURE(manifest, GetExportedTypeProps, name, type, spare, ROOM, &size, spare, spare, spare);
    EACH_ROW(0x28, resource)
    MEASURE(manifest, GetManifestResourceProps, name, resource, spare, ROOM, &size, spare, spare,
            spare);
    LIST(manifest, EnumAssemblyRefs, references, spare);
    LIST(manifest, EnumFiles, files, spare);
    LIST(manifest, EnumExportedTypes, types, spare);
    LIST(manifest, EnumManifestResources, resources, spare);
}

void measure_metadata(IMetaDataImport2 *import)
{
    measure_module(import);
    EACH_ROW(0x02, type)
    measure_type(import, type);
    measure_members(import);
    measure_references(import);
    IMetaDataAssemblyImport *manifest = subject_query(import, &IID_IMetaDataAssemblyImport);
    measure_manifest(import, manifest);
    CC_RELEASE(manifest);
}
