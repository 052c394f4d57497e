#include "layer/state/metadata/thunks.h"

#include "layer/state/metadata/async_flags.h"
#include "layer/state/version.h"
#include "log/awaitable.h"
#include "log/modules.h"
#include "log/visit.h"
#include "trace/roles.h"

static cc_awaitable awaitable_of(cc_method_id method)
{
    if (cc_runtime_major() < CC_FIRST_ASYNC_RUNTIME)
        return (cc_awaitable){0};
    IMetaDataImport2 *metadata = cc_module_metadata(method.module);
    cc_awaitable found = cc_awaitable_of(metadata, method.token);
    found.is_async = cc_is_runtime_async(metadata, method.token, found.is_async);
    return found;
}

bool cc_has_two_functions(cc_method_id method)
{
    return awaitable_of(method).returns_task;
}

cc_il_answer cc_is_thunk(cc_method_id method, FunctionID function)
{
    cc_awaitable awaitable = awaitable_of(method);
    if (!awaitable.is_async || !awaitable.returns_task)
        return CC_IL_ANSWER_NO;
    ICorProfilerInfo12 *info = cc_info();
    FunctionID thunk;
    if (!info || FAILED(CC_CALL(info, GetFunctionFromToken, method.module, method.token, &thunk)))
        return CC_IL_ANSWER_UNKNOWN;
    return function == thunk ? CC_IL_ANSWER_YES : CC_IL_ANSWER_NO;
}
