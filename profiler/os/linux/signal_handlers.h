/* The handlers that are installed. */
#pragma once

#include "os/loader.h"

/* The first signal above `after` whose handler lies in `code`, or 0. */
int cc_signal_handled_in(cc_code_range code, int after, uintptr_t *handler);
