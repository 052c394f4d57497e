/* The two FunctionIDs that a method has from .NET 11 on, if it returns a task.
 *
 * For a runtime-async method, one is a thunk. It raises the JIT callbacks under the method's token,
 * but the runtime writes its IL, so it never has a body of the subject's. */
#pragma once

#include "il/metadata.h"
#include "layer/state/methods.h"

/* Both open the module's metadata, so ask only about a method that the subject rewrites. */

bool cc_has_two_functions(cc_method_id method);
/* `function` is one of the method's, and may have died. The runtime will not say for generics. */
cc_il_answer cc_is_thunk(cc_method_id method, FunctionID function);
