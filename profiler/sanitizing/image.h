/* Recognises a loaded program or library by a name that it holds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether the read-only parts of the file that is loaded at `address` have `text`. */
bool cc_image_has(uintptr_t address, const char *text);
