/* Address space whose pages can be made unreadable, and a trap for whoever touches them then. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs in a signal handler, perhaps on a small stack. The access is then made again, and finds a
 * page of zeros. */
typedef void cc_guard_trap(uintptr_t address);

/* Reserves the process's one guarded range, all of it closed; null if there is no room. Faults
 * elsewhere go on to the handler that was there before. */
void *cc_guard_reserve(size_t size, cc_guard_trap *trap);
bool cc_is_guarded(uintptr_t address);

/* For whole pages. Closing discards their contents. */
bool cc_guard_open(void *start, size_t size);
void cc_guard_close(void *start, size_t size);
