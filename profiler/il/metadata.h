/* All that the IL code asks of a module's metadata, so that it needs no runtime. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

typedef struct cc_il_metadata {
    void *context;
    /* Appends what `token` stands for: a type, a member, a signature or a quoted string.
     * Returns false, having appended nothing, if it cannot tell. */
    bool (*append_token)(void *context, uint32_t token, cc_buffer *out);
} cc_il_metadata;
