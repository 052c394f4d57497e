/* The hook rules. Each undoes the damage that it finds. */
#pragma once

#include "layer/core/call.h"

/* What a hook must keep on either path. */
typedef struct cc_thread_settings {
    int error_number;
    uint32_t float_control;
} cc_thread_settings;

/* Call it as soon as a hook that the runtime's stub called has returned. */
void cc_check_stub_hook(const cc_call *hook, CC_HOOK_KIND kind, cc_thread_settings before);
/* Has the checked calls call these three hooks. */
void cc_check_direct_hooks(const uintptr_t *hooks);
void cc_count_direct_hooks_as_checks(void);
