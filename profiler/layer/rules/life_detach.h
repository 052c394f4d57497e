/* The life rules about a detach. */
#pragma once

#include "layer/core/call.h"

/* A callback that another thread is in, and the subject's function for it if that is known. Call it
 * before the library is closed. */
bool cc_find_running_callback(cc_activity *callback, uintptr_t *site);
