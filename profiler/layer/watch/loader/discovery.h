/* For the wrapper of each system's function that looks a symbol up. */
#pragma once

#include <stdint.h>

#define CC_ENTRY_POINT "DllGetClassObject"

/* The subject has looked that up. Returns what it is to get instead. */
uintptr_t cc_follow_entry_point(uintptr_t found);
