/* Hooks that compiled code may call directly, as SetEnterLeaveFunctionHooks3 has it do.
 *
 * A plain C function cannot be such a hook: the method's arguments or result are still in the
 * registers, and at a tail call on x64 so may be whole vectors. Each stub saves those and errno
 * (on Windows, the last error), calls its target, and puts them back. */
#pragma once

#include <stdint.h>

/* Plain C functions. `client` is the FunctionID, or what the mapper returned for it. */
typedef struct cc_hook_target_table {
    void (*enter)(uintptr_t client);
    void (*leave)(uintptr_t client);
    void (*tailcall)(uintptr_t client);
} cc_hook_target_table;

/* Fill this in before registering the stubs. */
extern cc_hook_target_table cc_hook_targets;

void cc_enter_stub(void);
void cc_leave_stub(void);
void cc_tailcall_stub(void);

/* Overwrites every register that a C function may overwrite. A target that calls it shows that
 * its caller saved all it had to, which a target that uses few registers does not. */
void cc_dirty_scratch_registers(void);
