/* The runtime handles a stack overflow on another stack, and aborts there. No unwinder gets from
 * that abort back to the code that overflowed, so its registers are kept beforehand. */
#pragma once

#include <signal.h>

/* Gives the action to install for SIGSEGV in place of the runtime's, to which it passes all. */
struct sigaction cc_overflow_watch(const struct sigaction *runtimes);
/* If `action` is that one, changes it back to the runtime's: nobody else is to see a difference. */
void cc_overflow_hide(struct sigaction *action);
/* Null unless the calling thread's stack has overflowed. */
const mcontext_t *cc_overflow_registers(void);
