/* Notes a dying thread's stack as plain addresses. To name them here would need the dynamic
 * loader's lock, which another thread may hold. One thread at a time may call these. */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

/* Copies the list of the process's mappings, by which the harness finds each address's library. */
void cc_stack_note_mappings(pid_t process);
/* `position` is the frame's place on the stack. */
void cc_stack_note_frame(pid_t process, uintptr_t address, uintptr_t position);
/* Notes each frame from the one that a signal interrupted. `fault` is null if it was sent. */
void cc_stack_note(pid_t process, const siginfo_t *fault, ucontext_t *interrupted);
