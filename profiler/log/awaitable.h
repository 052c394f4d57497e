/* Methods that return a Task or a ValueTask. From .NET 11 on, the runtime may give each a second
 * FunctionID, its async variant, which returns the task's result and can suspend. */
#pragma once

#include "api/api.h"
#include "il/blob.h"

typedef struct cc_awaitable {
    bool returns_task;
    bool is_async;     /* runtime-async: its IL too returns the task's result */
    cc_il_blob result; /* the T of a Task<T> or ValueTask<T>; otherwise empty */
} cc_awaitable;

/* Whether the token is named Task or ValueTask, generic or not. */
bool cc_is_task_type(IMetaDataImport2 *metadata, mdToken type);

/* All false if the metadata will not say. */
cc_awaitable cc_awaitable_of(IMetaDataImport2 *metadata, mdMethodDef method);

/* Whether this runtime makes async variants. */
bool cc_has_async_variants(ICorProfilerInfo12 *info);
