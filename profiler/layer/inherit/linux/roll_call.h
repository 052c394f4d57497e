/* Has every thread of a hung process describe itself. The harness asks for that with SIGSTKFLT,
 * just before it kills the process. */
#pragma once

void cc_roll_call_start(void);
/* For the last moment of a process that ends by itself. */
void cc_roll_call_if_stuck(void);
/* For a process that aborts. `interrupted` is the calling thread's ucontext_t. */
void cc_roll_call_if_deadlocked(void *interrupted);
