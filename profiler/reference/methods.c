#include "reference/methods.h"

#include <stdlib.h>

#include "il/encode.h"
#include "log/visit.h"

bool cc_find_definition(FunctionID function, cc_definition *method)
{
    ICorProfilerInfo12 *info = cc_info();
    ClassID class;
    *method = (cc_definition){.function = function};
    return info &&
           SUCCEEDED(
               CC_CALL(info, GetFunctionInfo, function, &class, &method->module, &method->token)) &&
           CC_TOKEN_ROW(method->token) != 0 &&
           cc_describe_method(method->module, method->token, &method->description);
}

void *cc_method_table_get(const cc_method_table *table, ModuleID module, mdMethodDef token)
{
    return cc_map_pointer(cc_map_pointer(&table->modules, module), token);
}

void *cc_method_table_publish(cc_method_table *table, const cc_definition *method, void *block)
{
    cc_lock_take(&table->writing);
    cc_map *methods = cc_map_pointer(&table->modules, method->module);
    if (!methods) {
        methods = calloc(1, sizeof *methods);
        if (!cc_map_put(&table->modules, method->module, (uintptr_t)methods)) {
            free(methods);
            methods = NULL;
        }
    }
    if (methods && !cc_map_pointer(methods, method->token))
        cc_map_put(methods, method->token, (uintptr_t)block);
    void *winner = cc_map_pointer(methods, method->token);
    cc_lock_drop(&table->writing);
    return winner;
}

static bool free_block(uint64_t each, void *unused)
{
    (void)unused;
    free((void *)(uintptr_t)each);
    return true;
}

void cc_method_table_forget(cc_method_table *table, ModuleID module)
{
    cc_lock_take(&table->writing);
    cc_map *methods = cc_map_pointer(&table->modules, module);
    cc_map_put(&table->modules, module, 0);
    cc_lock_drop(&table->writing);
    if (methods) {
        cc_map_remove_if(methods, free_block, NULL);
        cc_map_free(methods);
        free(methods);
    }
}

const uint8_t *cc_place_body(ModuleID module, const cc_buffer *bytes)
{
    IMethodMalloc *allocator = NULL;
    if (FAILED(CC_CALL(cc_info(), GetILFunctionBodyAllocator, module, &allocator)))
        return NULL;
    void *body = CC_CALL(allocator, Alloc, (uint32_t)bytes->size);
    CC_RELEASE(allocator);
    return body ? memcpy(body, bytes->data, bytes->size) : NULL;
}

IMetaDataEmit *cc_open_emitter(ModuleID module)
{
    void *opened = NULL;
    HRESULT result = CC_CALL(cc_info(), GetModuleMetaData, module, CC_OPEN_FOR_WRITE,
                             &IID_IMetaDataEmit, &opened);
    return result == S_OK ? opened : NULL;
}

cc_buffer cc_offset_map(const cc_buffer *offsets)
{
    cc_buffer map = {0};
    for (size_t i = 0; i < CC_COUNT(offsets, cc_il_mapping); i++) {
        cc_il_mapping row = CC_ITEMS(offsets, cc_il_mapping)[i];
        cc_buffer_append(&map, &(COR_IL_MAP){row.old_offset, row.new_offset, true},
                         sizeof(COR_IL_MAP));
    }
    return map;
}
