/* Faults that are seen before the runtime's handlers and the subject's see them. */
#pragma once

#include "os/witness.h"

typedef struct cc_faulting_access {
    uintptr_t instruction;
    const char *verb; /* such as "wrote" */
} cc_faulting_access;

/* There is room for one. False if it cannot come first. */
bool cc_trap_set(cc_trap *trap);
/* `context` is the trap's second argument. */
cc_faulting_access cc_access_in(const void *context);
