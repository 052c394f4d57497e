/* A SIGSEGV always arrives on the signal stack, so that an overflow is seen. But a handler that has
 * not asked for that stack must run on the thread's own. So the thread sends itself SIGSTKFLT and
 * returns, and the kernel delivers that in the same place, on the thread's own stack. */
#pragma once

#include <signal.h>
#include <stdbool.h>

typedef void cc_handler(int number, siginfo_t *details, void *context);

/* Whether the calling handler runs on another stack than the code that it interrupted. */
bool cc_has_changed_stack(const ucontext_t *interrupted);
/* Has `handler` called once the caller has returned, with the signals of `mask` blocked too. False
 * if the last one never was, for lack of room on the stack. */
bool cc_relay_send(cc_handler *handler, const siginfo_t *details, const ucontext_t *interrupted,
                   const sigset_t *mask);
/* For the handler of SIGSTKFLT. False if the signal is no relay. */
bool cc_relay_receive(const siginfo_t *details, ucontext_t *interrupted);
