/* What an exception object says of itself. */
#pragma once

#include "api/api.h"
#include "base/buffer.h"

/* Each text is empty if the exception has none. */
typedef struct cc_exception {
    cc_buffer type;
    cc_buffer message;
    cc_buffer missing; /* the type or the assembly that could not be loaded */
} cc_exception;

/* Only for ExceptionThrown, in which the object cannot move. */
cc_exception cc_read_exception(ICorProfilerInfo12 *info, ObjectID object);
void cc_exception_free(cc_exception *exception);
