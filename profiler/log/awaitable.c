#include "log/awaitable.h"

#include "base/pattern.h"
#include "il/metadata.h"
#include "log/tokens.h"
#include "trace/roles.h"

bool cc_is_task_type(IMetaDataImport2 *metadata, mdToken type)
{
    char storage[128];
    cc_buffer name = cc_buffer_over(storage, sizeof storage);
    /* The name comes without the "`1" of a generic type. */
    bool is = CC_TOKEN_TABLE(type) != CC_TABLE_TYPE_SPEC &&
              cc_append_type_name(metadata, type, &name) &&
              cc_patterns_match("System.Threading.Tasks.Task\nSystem.Threading.Tasks.ValueTask",
                                cc_buffer_text(&name));
    cc_buffer_free(&name);
    return is;
}

cc_awaitable cc_awaitable_of(IMetaDataImport2 *metadata, mdMethodDef method)
{
    cc_il_blob type = {0};
    uint32_t size, impl_flags;
    if (!metadata || FAILED(CC_CALL(metadata, GetMethodProps, method, NULL, NULL, 0, NULL, NULL,
                                    &type.at, &size, NULL, &impl_flags)))
        return (cc_awaitable){0};
    cc_awaitable found = {.is_async = impl_flags & CC_IL_IMPL_ASYNC};
    type.left = size;
    cc_il_take_method_head(&type);
    cc_il_skip_modifiers(&type);
    bool is_generic = cc_il_accept(&type, CC_ELEMENT_GENERIC);
    if (!cc_il_accept(&type, CC_ELEMENT_CLASS) && !cc_il_accept(&type, CC_ELEMENT_VALUETYPE))
        return found;
    mdToken token = cc_il_take_type_token(&type);
    uint32_t arguments = is_generic ? cc_il_take_number(&type) : 0;
    cc_il_blob rest = type;
    cc_il_skip_types(&rest, arguments);
    found.returns_task = !rest.failed && arguments <= 1 && cc_is_task_type(metadata, token);
    if (found.returns_task)
        found.result = (cc_il_blob){type.at, .left = type.left - rest.left};
    return found;
}

bool cc_has_async_variants(ICorProfilerInfo12 *info)
{
    uint16_t major;
    return SUCCEEDED(CC_CALL(info, GetRuntimeInformation, NULL, NULL, &major, NULL, NULL, NULL, 0,
                             NULL, NULL)) &&
           major >= CC_FIRST_ASYNC_RUNTIME;
}
