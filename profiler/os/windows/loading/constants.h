/* A DLL's read-only data, which can give away a library that is linked into it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool cc_image_has_constant(uintptr_t base, const char *text);
