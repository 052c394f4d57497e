/* The program that this process runs, and what lies beside it. */
#pragma once

#include "base/buffer.h"

/* Appends the directory of the program's file, with links resolved. */
bool cc_program_directory(cc_buffer *out);
/* Appends "/NAME" to `directory`, for a name in it that does not start with a dot. */
bool cc_enter_any(cc_buffer *directory);
