/* The first notes of a .NET process: its command, its runtime, and its profiler variables. */
#pragma once

#include <stdint.h>

/* `function` is one of the runtime's own. */
void cc_birth_note(int file, uintptr_t function);
