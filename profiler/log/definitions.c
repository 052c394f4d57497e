#include "log/definitions.h"

#include "base/unicode.h"

enum {
    MOST_STEPS = 16, /* of nesting or forwarding; metadata is not trusted to be free of cycles */
    TABLE_ASSEMBLY_REF = 0x23
};

static IMetaDataAssemblyImport *manifest_of(IMetaDataImport2 *metadata)
{
    void *manifest = NULL;
    HRESULT result = CC_CALL(metadata, QueryInterface, &IID_IMetaDataAssemblyImport, &manifest);
    return SUCCEEDED(result) ? manifest : NULL;
}

static IMetaDataImport2 *referenced_assembly(const cc_il_source *source,
                                             IMetaDataAssemblyImport *manifest, mdToken reference)
{
    WCHAR units[CC_TYPE_NAME_ROOM];
    uint32_t length;
    if (!source->find_assembly || CC_TOKEN_TABLE(reference) != TABLE_ASSEMBLY_REF ||
        CC_CALL(manifest, GetAssemblyRefProps, reference, NULL, NULL, units, CC_TYPE_NAME_ROOM,
                &length, NULL, NULL, NULL, NULL) != S_OK)
        return NULL;
    cc_buffer name = {0};
    cc_append_utf16_as_utf8(&name, units, cc_utf16_length(units, CC_TYPE_NAME_ROOM));
    IMetaDataImport2 *found = source->find_assembly(source->context, cc_buffer_text(&name));
    cc_buffer_free(&name);
    return found;
}

/* Where `metadata` sends for a type: by the reference `scope`, or else by a forwarder. */
static IMetaDataImport2 *next_assembly(const cc_il_source *source, IMetaDataImport2 *metadata,
                                       mdToken scope, const WCHAR *name)
{
    IMetaDataAssemblyImport *manifest = manifest_of(metadata);
    if (!manifest)
        return NULL;
    mdToken exported;
    if (scope == 0 && CC_CALL(manifest, FindExportedTypeByName, name, 0, &exported) == S_OK)
        CC_CALL(manifest, GetExportedTypeProps, exported, NULL, 0, NULL, &scope, NULL, NULL);
    IMetaDataImport2 *next = referenced_assembly(source, manifest, scope);
    CC_RELEASE(manifest);
    return next;
}

static bool find_outermost(const cc_il_source *source, mdToken scope, const WCHAR *name,
                           cc_resolved *found)
{
    found->metadata = source->metadata;
    if (CC_TOKEN_TABLE(scope) != 0)
        found->metadata = next_assembly(source, source->metadata, scope, name);
    for (int step = 0; found->metadata && step < MOST_STEPS; step++) {
        if (CC_CALL(found->metadata, FindTypeDefByName, name, 0, &found->token) == S_OK)
            return true;
        found->metadata = next_assembly(source, found->metadata, 0, name);
    }
    return false;
}

bool cc_resolve_type(const cc_il_source *source, mdToken type, cc_resolved *found)
{
    *found = (cc_resolved){source->metadata, type};
    mdToken chain[MOST_STEPS];
    size_t depth = 0;
    uint32_t length;
    mdToken scope = type;
    while (CC_TOKEN_TABLE(scope) == CC_TABLE_TYPE_REF && CC_TOKEN_ROW(scope) != 0) {
        if (depth == MOST_STEPS || !CC_CALL(source->metadata, IsValidToken, scope))
            return false;
        chain[depth++] = scope;
        if (FAILED(CC_CALL(source->metadata, GetTypeRefProps, scope, &scope, NULL, 0, &length)))
            return false;
    }
    for (size_t i = depth; i-- > 0;) {
        WCHAR name[CC_TYPE_NAME_ROOM];
        if (CC_CALL(source->metadata, GetTypeRefProps, chain[i], &scope, name, CC_TYPE_NAME_ROOM,
                    &length) != S_OK)
            return false;
        if (i == depth - 1 ? !find_outermost(source, scope, name, found)
                           : CC_CALL(found->metadata, FindTypeDefByName, name, found->token,
                                     &found->token) != S_OK)
            return false;
    }
    return CC_TOKEN_TABLE(found->token) == CC_TABLE_TYPE_DEF &&
           CC_CALL(found->metadata, IsValidToken, found->token);
}
