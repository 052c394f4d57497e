/* From the bytes of a method body to a cc_il_body. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "il/body.h"
#include "il/error.h"

/* Decodes the header, the code and the exception clauses, reading at most `size` bytes. Clauses
 * from chained sections are joined in order, and sections of other kinds are dropped.
 *
 * It checks what a cc_il_body needs in order to exist: sizes, opcodes, and that targets and blocks
 * lie on instruction boundaries. It does not check that the program is valid.
 *
 * On success the caller frees `body`, which does not refer to `bytes`. On failure `body` is zeroed
 * and `error` says why. */
bool cc_il_decode(const uint8_t *bytes, size_t size, cc_il_body *body, cc_il_error *error);
