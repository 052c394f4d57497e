/* The .NET runtime of this process, if it has one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool cc_runtime_is_loaded(void);
/* Finds the runtime's code, given one function of it. */
void cc_runtime_locate(uintptr_t function);
bool cc_runtime_is_located(void);
bool cc_runtime_has(uintptr_t function);
