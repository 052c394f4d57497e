/* From a cc_il_body to the bytes that SetILFunctionBody takes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "il/body.h"
#include "il/error.h"

/* Where an instruction of the decoded code now lies: a row for SetILInstrumentedCodeMap. */
typedef struct cc_il_mapping {
    uint32_t old_offset;
    uint32_t new_offset;
} cc_il_mapping;

/* Appends the encoded body to `out`. A short branch, a tiny header and a small clause section are
 * used for as long as they fit; a long branch and a fat header are kept. Sections are aligned
 * relative to the body's first byte, so the runtime must get it at a multiple of 4.
 *
 * Unless it is null, `map` gets one cc_il_mapping for each original instruction, in rising order.
 * On failure both buffers keep their contents and `error` says why. */
bool cc_il_encode(const cc_il_body *body, cc_buffer *out, cc_buffer *map, cc_il_error *error);
