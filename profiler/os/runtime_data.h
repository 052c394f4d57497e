/* Finds a function pointer of the runtime's that has no symbol, by having the runtime change it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The one variable of the runtime that `change` turns from one of the runtime's functions to
 * another. Null if there is none, or several, or if `change` returns false. `change` is always
 * called, once. */
uintptr_t *cc_runtime_pointer_changed_by(bool (*change)(void *context), void *context);
