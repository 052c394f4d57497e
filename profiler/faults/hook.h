/* Hooks that do not leave the thread as they found it. hook.c has the faults of every calling
 * convention, and lends these to hook_SYSTEM.c. */
#pragma once

#include "asm/clobber.h"
#include "asm/hooks.h"
#include "asm/machine.h"
#include "faults/fault.h"
#include "reference/calls.h"

/* The reference's direct hooks, except that the fault fires at each enter and leave. */
void cc_use_firing_hooks(void);
/* Those, with another leave hook. */
bool cc_leave_with(DirectHook *broken, DirectHook *legal);
/* The arguments are what to use unless the settings name other hooks or another register. */
bool cc_clobber_register(const char *hooks, const char *name);

/* Overwrites all that a C function may. */
void cc_plain_c_hook(uintptr_t client);
/* An API call that is allowed in a direct hook. */
void cc_ask_for_thread(void);
