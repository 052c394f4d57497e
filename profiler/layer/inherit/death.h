/* What a .NET process can say of its own end: its exit status, or where it crashed. */
#pragma once

#include <stdint.h>

/* Call it just before the runtime installs its signal handlers. The runtime keeps the faults that
 * it turns into exceptions, and passes on to the earlier handler only those that are fatal. */
void cc_death_watch(void);

/* The code at `caller` is about to send this signal to its own process. */
void cc_death_note_own_signal(int number, uintptr_t caller);
/* The code at `caller`, which is 0 if unknown, is about to end its process with this status. */
void cc_death_note_exit(int status, uintptr_t caller);
