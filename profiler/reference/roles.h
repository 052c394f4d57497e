/* Gives functions the roles of trace/roles.h, and says which must be hooked for them. */
#pragma once

#include "api/api.h"

/* Call it in Initialize, if there will be hooks. */
void cc_roles_start(ICorProfilerInfo12 *info);

/* For the mapper. Returns whether to hook the function: one that the user has not `chosen` may be
 * needed all the same, and is then hidden. */
bool cc_roles_assign(FunctionID function, bool chosen);
/* For a hook. */
bool cc_is_hidden(FunctionID function);
