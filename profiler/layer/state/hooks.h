/* The subject's enter, leave and tailcall hooks, and its function ID mapper. The runtime gets the
 * layer's in their place. */
#pragma once

#include "asm/shield.h"
#include "layer/core/call.h"

/* The registrations of hooks, as a list for CC_ONLY. */
#define CC_API_ANY_SET_HOOKS                                                                       \
    CC_API_Info_SetEnterLeaveFunctionHooks, CC_API_Info_SetEnterLeaveFunctionHooks2,               \
        CC_API_Info_SetEnterLeaveFunctionHooks3, CC_API_Info_SetEnterLeaveFunctionHooks3WithInfo
/* The hooks that the runtime calls through its own stub. Their cc_call is a cc_stub_hook_call. */
#define CC_ON_ANY_STUB_HOOK                                                                        \
    CC_ON_FunctionHook, CC_ON_FunctionEnter2, CC_ON_FunctionLeave2, CC_ON_FunctionTailcall2,       \
        CC_ON_FunctionHookWithInfo

/* What every hook must leave unchanged, and the runtime's stub does not save. */
typedef struct cc_thread_settings {
    int error_number;
    uint32_t float_control;
} cc_thread_settings;

typedef struct cc_stub_hook_call {
    cc_call call;
    CC_HOOK_KIND kind;
    cc_thread_settings before, after; /* the layer has put `before` back */
    const cc_shielded_call *shield;   /* of a tailcall hook */
} cc_stub_hook_call;

extern const char *const cc_hook_names[3]; /* by CC_HOOK_KIND */

bool cc_subject_has_hooks(void);
/* What the subject gave to SetEnterLeaveFunctionHooks3; 0 for a hook that it left out. */
uintptr_t cc_subjects_direct_hook(CC_HOOK_KIND kind);
/* Has the runtime call these three, by CC_HOOK_KIND, in place of the layer's checked calls. */
void cc_replace_checked_calls(DirectHook *const *replacements);
