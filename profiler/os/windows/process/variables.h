/* All of the process's variables at once. */
#pragma once

#include "base/buffer.h"

/* Each as NAME=VALUE in UTF-8, with a zero byte after it. */
void cc_append_variables(cc_buffer *out);
