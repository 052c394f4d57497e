/* The program that this process runs, and what lies beside it. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* Appends the directory of the program's file, with links resolved. */
bool cc_program_directory(cc_buffer *out);
/* Appends "/NAME" to `directory`, for a name in it that does not start with a dot. */
bool cc_enter_any(cc_buffer *directory);
/* The most memory that this program has had resident, or 0 if the system will not say. */
uint64_t cc_peak_resident_bytes(void);
