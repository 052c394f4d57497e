/* The notes' files, and the C library's functions that the witness stands in front of. */
#pragma once

#include <signal.h>

#include "layer/inherit/notes.h"

/* Opens the file about `process` whose name ends with `suffix`; -1 on failure. */
int cc_notes_open(pid_t process, const char *suffix, int flags);

/* The C library's function of this name, which the witness stands in front of. */
#define CC_NEXT(name) ((__typeof__(&(name)))cc_next_function(&next_##name, #name))
uintptr_t cc_next_function(_Atomic uintptr_t *known, const char *name);
int cc_real_sigaction(int number, const struct sigaction *action, struct sigaction *earlier);
