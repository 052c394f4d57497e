/* What the process was started with, for layer/inherit/birth.h. */
#pragma once

#include <stdint.h>

/* `function` is one of the runtime's own. */
void cc_birth_note(uintptr_t function);
