/* Structured exceptions for the faults, since MinGW's C has no __try. */
#pragma once

#include <stdint.h>

void cc_raise_exception(uint32_t code);
/* As __try { work(); } __except (EXCEPTION_EXECUTE_HANDLER) {} */
void cc_catch_exceptions(void (*work)(void));
