/* A thread's native stack, as plain addresses. To name them here would need the dynamic loader's
 * lock, which another thread may hold. One thread at a time may call these. */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

#include "os/witness.h"

enum {
    CC_FRAMES_KEPT = 96
};

/* A signal, as its handler was given it. */
typedef struct cc_arrival {
    int number;
    const siginfo_t *fault; /* null if the signal was sent */
    ucontext_t *interrupted;
} cc_arrival;

typedef struct cc_native_stack {
    /* The innermost frames, and then the outermost, which tells how much stack is in use. */
    struct {
        uintptr_t address, position;
    } frames[CC_FRAMES_KEPT];
    size_t count; /* 0 if the thread is not in the handler of that signal */
    cc_last_frame last;
} cc_native_stack;

/* From the frame that the signal interrupted. The result lasts until the next call. It may change
 * that frame's registers, if the signal is a fault. */
const cc_native_stack *cc_stack_walk(const cc_arrival *signal);
/* A broken stack can crash the unwinder. A handler of faults calls this first, and it does not
 * return if that has happened. */
void cc_stack_give_up_walk(void);
bool cc_stack_has_overflowed(const cc_arrival *signal);

/* Copies the list of the process's mappings, by which the harness finds each address's library. */
void cc_stack_note_mappings(pid_t process);
/* `position` is the frame's place on the stack. */
void cc_stack_note_frame(pid_t process, uintptr_t address, uintptr_t position);
void cc_stack_note(pid_t process, const cc_native_stack *stack);
