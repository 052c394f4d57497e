/* Finds the C library's own functions, although this library stands in front of dlsym too. */
#pragma once

#include "os/loader.h"

/* Null if the C library has none of that name. */
cc_function *cc_look_past_shim(const char *name);
