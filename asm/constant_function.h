/* Tells a stub from a function that does something, by its machine code. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* True only if the function does nothing but return a constant, as a compiler writes that with or
 * without optimisation. Any other code gives false, whatever it does. */
bool cc_is_constant_function(uintptr_t address);
