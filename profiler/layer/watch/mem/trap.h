/* Turns a fault in the watched heap into a finding, and lets the subject go on. */
#pragma once

#include <stdbool.h>

/* False if faults cannot be seen before the runtime's and the subject's handlers see them. */
bool cc_trap_start(void);
