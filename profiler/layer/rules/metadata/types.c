#include "layer/rules/metadata/types.h"

#include "layer/state/metadata/assemblies.h"

static IMetaDataImport2 *loaded_assembly(const char *name)
{
    cc_il_source source = cc_il_source_for(NULL);
    IMetaDataImport2 *found = source.find_assembly(source.context, name);
    cc_il_source_free(&source);
    return found;
}

/* A reference to a later version than the loaded one binds to another copy, or to none. */
static IMetaDataImport2 *assembly_of(cc_resolved reference)
{
    cc_name wanted, has;
    uint64_t wanted_version, version;
    if (reference.token == 0 || !cc_read_assembly(reference, &wanted, &wanted_version))
        return NULL;
    char storage[128];
    cc_buffer name = cc_buffer_over(storage, sizeof storage);
    cc_append_name(&name, &wanted);
    IMetaDataImport2 *found = loaded_assembly(cc_buffer_text(&name));
    cc_buffer_free(&name);
    return found && cc_read_assembly((cc_resolved){found, 0}, &has, &version) &&
                   cc_name_is(&has, wanted.units) && version >= wanted_version
               ? found
               : NULL;
}

/* Where the module forwards the type to; 0 if it does not. */
static mdToken forwarder_of(IMetaDataImport2 *metadata, const cc_name *name)
{
    void *opened;
    mdToken exported, place = 0;
    if (FAILED(CC_CALL(metadata, QueryInterface, &IID_IMetaDataAssemblyImport, &opened)))
        return 0;
    IMetaDataAssemblyImport *manifest = opened;
    if (CC_CALL(manifest, FindExportedTypeByName, name->units, 0, &exported) == S_OK)
        CC_CALL(manifest, GetExportedTypeProps, exported, NULL, 0, NULL, &place, NULL, NULL);
    CC_RELEASE(manifest);
    return place;
}

static cc_il_answer find_outermost(cc_resolved scope, const cc_name *name, cc_resolved *found)
{
    found->metadata = scope.metadata;
    if (CC_TOKEN_TABLE(scope.token) != CC_ROW_OF_MODULE && CC_TOKEN_ROW(scope.token) != 0) {
        found->metadata = assembly_of(scope);
        if (!cc_has_row(scope))
            return CC_IL_ANSWER_NO;
    }
    for (int step = 0; found->metadata && step < CC_DEEPEST_CHAIN; step++) {
        if (CC_CALL(found->metadata, FindTypeDefByName, name->units, 0, &found->token) == S_OK)
            return CC_IL_ANSWER_YES;
        mdToken place = forwarder_of(found->metadata, name);
        if (place == 0)
            return CC_IL_ANSWER_NO;
        found->metadata = assembly_of(cc_beside(*found, place));
    }
    return CC_IL_ANSWER_UNKNOWN;
}

cc_il_answer cc_find_type(cc_resolved type, cc_resolved *found)
{
    if (CC_TOKEN_TABLE(type.token) == CC_TABLE_TYPE_SPEC)
        type.token = cc_il_generic_type(cc_read_blob(type));
    *found = type;
    if (CC_TOKEN_TABLE(type.token) == CC_TABLE_TYPE_DEF)
        return cc_has_row(type) ? CC_IL_ANSWER_YES : CC_IL_ANSWER_UNKNOWN;

    mdToken chain[CC_DEEPEST_CHAIN], scope = type.token;
    size_t depth = 0;
    while (depth < CC_DEEPEST_CHAIN &&
           cc_read_type_reference(cc_beside(type, chain[depth] = scope), &scope, NULL))
        depth++;
    if (depth == 0 || depth == CC_DEEPEST_CHAIN)
        return CC_IL_ANSWER_UNKNOWN;
    cc_il_answer answer = CC_IL_ANSWER_YES;
    for (size_t i = depth; answer == CC_IL_ANSWER_YES && i-- > 0;) {
        cc_name name;
        if (!cc_read_type_reference(cc_beside(type, chain[i]), &scope, &name))
            return CC_IL_ANSWER_UNKNOWN;
        if (i == depth - 1)
            answer = find_outermost(cc_beside(type, scope), &name, found);
        else if (CC_CALL(found->metadata, FindTypeDefByName, name.units, found->token,
                         &found->token) != S_OK)
            answer = CC_IL_ANSWER_NO;
    }
    return answer;
}

cc_il_answer cc_find_base(cc_resolved type, cc_resolved *base)
{
    cc_type_row row;
    if (!cc_read_type(type, &row, NULL))
        return CC_IL_ANSWER_UNKNOWN;
    if (row.base == 0)
        return CC_IL_ANSWER_NO;
    return cc_find_type(cc_beside(type, row.base), base) == CC_IL_ANSWER_YES ? CC_IL_ANSWER_YES
                                                                             : CC_IL_ANSWER_UNKNOWN;
}

static bool read_name(cc_resolved type, cc_name *name)
{
    return cc_read_type(type, &(cc_type_row){0}, name) ||
           cc_read_type_reference(type, &(mdToken){0}, name);
}

bool cc_is_type_named(cc_resolved type, const WCHAR *name)
{
    cc_name own;
    return read_name(type, &own) && cc_name_is(&own, name);
}

cc_il_answer cc_is_same_type(cc_resolved a, cc_resolved b)
{
    cc_name first, second;
    if (cc_is_same_row(a, b))
        return CC_IL_ANSWER_YES;
    if (!read_name(a, &first) || !read_name(b, &second))
        return CC_IL_ANSWER_UNKNOWN;
    if (!cc_name_is(&first, second.units))
        return CC_IL_ANSWER_NO;
    if (cc_find_type(a, &a) != CC_IL_ANSWER_YES || cc_find_type(b, &b) != CC_IL_ANSWER_YES)
        return CC_IL_ANSWER_UNKNOWN;
    return cc_is_same_row(a, b) ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO;
}

cc_il_answer cc_derives_from(cc_resolved type, cc_resolved ancestor)
{
    for (int step = 0; step < CC_DEEPEST_CHAIN; step++) {
        if (cc_is_same_row(type, ancestor))
            return CC_IL_ANSWER_YES;
        cc_il_answer has_base = cc_find_base(type, &type);
        if (has_base != CC_IL_ANSWER_YES)
            return has_base;
    }
    return CC_IL_ANSWER_UNKNOWN;
}

bool cc_is_open_generic(cc_resolved type)
{
    return CC_TOKEN_TABLE(type.token) != CC_TABLE_TYPE_SPEC &&
           cc_find_type(type, &type) == CC_IL_ANSWER_YES &&
           cc_generic_parameters_of(type, NULL) > 0;
}

bool cc_is_value_type(cc_resolved type)
{
    cc_type_row row;
    return cc_read_type(type, &row, NULL) &&
           (cc_is_type_named(cc_beside(type, row.base), u"System.Enum") ||
            (cc_is_type_named(cc_beside(type, row.base), u"System.ValueType") &&
             !cc_is_type_named(type, u"System.Enum")));
}

bool cc_find_core_type(const WCHAR *name, cc_resolved *found)
{
    found->metadata = loaded_assembly("System.Private.CoreLib");
    return found->metadata &&
           CC_CALL(found->metadata, FindTypeDefByName, name, 0, &found->token) == S_OK;
}
