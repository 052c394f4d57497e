/* A thread's native stack. One thread at a time may call these. */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

#include "layer/inherit/thread_notes.h"

/* A signal, as its handler was given it. */
typedef struct cc_arrival {
    int number;
    const siginfo_t *fault; /* null if the signal was sent */
    ucontext_t *interrupted;
} cc_arrival;

/* From the frame that the signal interrupted; empty if the thread is not in that signal's handler.
 * The result lasts until the next call. It may change that frame's registers, at a fault. */
const cc_native_stack *cc_stack_walk(const cc_arrival *signal);
/* A broken stack can crash the unwinder. A handler of faults calls this first, and it does not
 * return if that has happened. */
void cc_stack_give_up_walk(void);
bool cc_stack_has_overflowed(const cc_arrival *signal);

/* Copies the list of the process's mappings, by which the harness finds each address's library. */
void cc_stack_note_mappings(pid_t process);
