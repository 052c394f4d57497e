/* Turns a fault in the watched heap into a finding, and lets the subject go on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether a fault is no finding. */
typedef bool cc_excuse(const void *address, uintptr_t instruction);

/* False if faults cannot be seen before the runtime's and the subject's handlers see them.
 * `excuse` may be null. */
bool cc_trap_start(cc_excuse *excuse);
