/* Finds a function pointer of the runtime's that has no symbol, by having the runtime change it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "os/loader.h"

/* The one variable of the runtime that `change` turns from one of the runtime's functions to
 * another. Null if there is none, or several, or if `change` returns false. `change` is always
 * called, once. */
uintptr_t *cc_runtime_pointer_changed_by(bool (*change)(void *context), void *context);

/* What each system provides for that: the runtime's variables, with its code. */
typedef void cc_data_visitor(cc_code_range data, cc_code_range code, void *context);
void cc_each_runtime_data(cc_data_visitor *visit, void *context);
