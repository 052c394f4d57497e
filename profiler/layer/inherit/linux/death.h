/* What a .NET process can say of its own end: its exit status, or where it crashed. */
#pragma once

#include <stdint.h>

#include "layer/inherit/linux/stack.h"

void cc_death_watch(void);
/* False before that, and in a forked child. */
bool cc_death_is_watched(void);

/* The signal has reached its default action, which is to end the process. */
void cc_death_note_crash(const cc_arrival *signal);
/* These bracket a handler of a crash's signal, which may end the process in any way, or recover. */
void cc_death_before_handler(const cc_arrival *signal, bool is_runtimes);
void cc_death_after_handler(void);

/* The code at `caller` is about to send this signal to its own process. */
void cc_death_note_own_signal(int number, uintptr_t caller);
/* The code at `caller`, which is 0 if unknown, is about to end its process with this status. */
void cc_death_note_exit(int status, uintptr_t caller);
/* Call it last, once every other library's destructors have run. */
void cc_death_at_last_moment(void);
