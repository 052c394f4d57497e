/* The rule signal.not-chained: a subject that replaces a handler of the runtime's must pass the
 * runtime's signals on to it. All of this is safe in a signal handler. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "layer/watch/linux/signal/stand_ins.h"

/* The subject has been told the runtime's handler, and so could call it. */
void cc_chain_note_read(int number);
/* The subject has put something else in place of `earlier`, which is not its own. */
void cc_chain_note_replaced(int number, cc_handler *earlier);
/* It has set SIG_DFL or SIG_IGN. `is_final` says that it is about to end the process. */
void cc_chain_note_dropped(int number, const char *disposition, bool is_final);
/* It has installed a handler of its own. */
void cc_chain_note_installed(int number);
/* It has called the earlier handler. */
void cc_chain_note_chained(int number);
/* It has put the earlier handler back. */
void cc_chain_note_restored(int number);

/* These tell the runtime's signals from the subject's own. */
void cc_chain_note_sent(pthread_t thread, int number, uintptr_t sender);
void cc_chain_note_child(pid_t child);

/* Call it before the subject's handler. True if the signal is the runtime's, and the subject has
 * yet to pass such a one on; call cc_chain_make_up after the handler then. */
bool cc_chain_is_owed(cc_handler *handler, int number, const siginfo_t *details,
                      const void *context);
/* Calls the runtime's handler if the subject has not, and the app cannot go on without it. */
void cc_chain_make_up(int number, siginfo_t *details, void *context);
