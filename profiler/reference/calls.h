/* Enter, leave and tailcall hooks, in each of the four ways that they can be registered. */
#pragma once

#include "api/api.h"
#include "asm/hooks.h"

typedef struct cc_direct_hook_table {
    DirectHook *enter, *leave, *tailcall;
    cc_hook_target_table targets;
} cc_direct_hook_table;

/* What is registered for the direct path: the assembly stubs, and what they call. */
extern cc_direct_hook_table cc_direct_hooks;

typedef struct cc_info_hook_table {
    FunctionHookWithInfo *enter, *leave, *tailcall;
} cc_info_hook_table;

/* What is registered with SetEnterLeaveFunctionHooks3WithInfo. */
extern cc_info_hook_table cc_info_hooks;

/* Registers the hooks that the settings ask for, if any. Call it in Initialize. */
bool cc_calls_start(ICorProfilerInfo12 *info);
