/* Asks the runtime what an ID stands for. It loads no type and opens no metadata for writing,
 * so it is safe in every callback. */
#pragma once

#include "api/api.h"
#include "base/buffer.h"

typedef enum cc_id_kind {
    CC_ID_DOMAIN,
    CC_ID_ASSEMBLY,
    CC_ID_MODULE,
    CC_ID_CLASS,
    CC_ID_FUNCTION,
    CC_ID_PROVIDER,
    CC_ID_THREAD,
    CC_ID_KINDS
} cc_id_kind;

/* Start with a zeroed one, and free `name` afterwards. */
typedef struct cc_description {
    cc_buffer name;
    bool app;             /* defined by one of the app's own modules */
    uint32_t unload_bits; /* of the collectible modules that it depends on */
} cc_description;

/* False if the runtime cannot say. A thread is described with an empty name. */
bool cc_describe(cc_id_kind kind, uintptr_t id, cc_description *out);
/* A method as declared, whatever its instantiations. */
bool cc_describe_method(ModuleID module, mdMethodDef method, cc_description *out);

/* Whether the function's name matches one of `patterns`, which may be null. */
bool cc_function_matches(FunctionID function, const char *patterns);
