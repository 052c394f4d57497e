/* Why a body could not be decoded, edited or encoded, and where. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

typedef enum cc_il_error_code {
    CC_IL_OK,

    /* These have no offset. */
    CC_IL_ERROR_NO_MEMORY,
    CC_IL_ERROR_NO_CODE,
    CC_IL_ERROR_TOO_LARGE,
    CC_IL_ERROR_MAXSTACK,
    CC_IL_ERROR_PROBE,

    /* The offset counts from the first byte of the header. */
    CC_IL_ERROR_HEADER_TRUNCATED,
    CC_IL_ERROR_HEADER_FORMAT,
    CC_IL_ERROR_HEADER_SIZE,
    CC_IL_ERROR_CODE_TRUNCATED,
    CC_IL_ERROR_SECTION_TRUNCATED,
    CC_IL_ERROR_SECTION_SIZE,

    /* The offset is an IL offset: of the instruction, or of the clause's boundary. */
    CC_IL_ERROR_OPCODE,
    CC_IL_ERROR_INSTRUCTION_TRUNCATED,
    CC_IL_ERROR_OPERAND,
    CC_IL_ERROR_TARGET_OUTSIDE,
    CC_IL_ERROR_TARGET_SPLITS,
    CC_IL_ERROR_CLAUSE_KIND,
    CC_IL_ERROR_CLAUSE_OUTSIDE,
    CC_IL_ERROR_CLAUSE_SPLITS,
    CC_IL_ERROR_CLAUSE_EMPTY
} cc_il_error_code;

typedef struct cc_il_error {
    cc_il_error_code code;
    uint32_t offset;
} cc_il_error;

/* Appends the cause and the place: "unknown opcode at IL_0003". */
void cc_il_print_error(cc_il_error error, cc_buffer *out);

/* Fills in `error` and returns false, for `return cc_il_fail(...)`. */
static inline bool cc_il_fail(cc_il_error *error, cc_il_error_code code, uint64_t offset)
{
    *error = (cc_il_error){code, offset < UINT32_MAX ? (uint32_t)offset : UINT32_MAX};
    return false;
}
