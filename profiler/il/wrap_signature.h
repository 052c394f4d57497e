/* The signature blobs that a wrapper reads and makes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "il/blob.h"

typedef enum cc_il_result_kind {
    CC_IL_RESULT_NONE,
    CC_IL_RESULT_VALUE,
    CC_IL_RESULT_REFERENCE /* a byref or a typedref, which may be null or past an array's end */
} cc_il_result_kind;

typedef struct cc_il_result {
    cc_il_result_kind kind;
    const uint8_t *type; /* within the signature, after any leading modifiers */
    size_t size;
    uint32_t token; /* of the type, if it is a plain class or value type; otherwise 0 */
} cc_il_result;

/* Finds what a method returns. False if the signature is malformed. */
bool cc_il_find_result(const uint8_t *signature, size_t size, cc_il_result *result);
/* The same for the type that `blob` starts with. */
bool cc_il_result_of_type(cc_il_blob blob, cc_il_result *result);

/* Appends to `out` a locals signature: the locals of `original`, whose `size` is 0 if there are
 * none, and then `count` more, whose types are in `added`. `first` gets the index of the first of
 * those. Returns null, or why it failed. */
const char *cc_il_add_locals(const uint8_t *original, size_t size, const cc_buffer *added,
                             uint16_t count, cc_buffer *out, uint16_t *first);
