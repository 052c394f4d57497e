/* What portable code may know of the processor and its calling convention.
 * Assembly includes it too. */
#pragma once

#if defined(__x86_64__) && defined(_WIN32)
#include "asm/windows_x64/machine.h"
#elif defined(__x86_64__)
#include "asm/x86_64/machine.h"
#elif defined(__aarch64__)
#include "asm/aarch64/machine.h"
#else
#error "asm/ has nothing for this processor"
#endif
