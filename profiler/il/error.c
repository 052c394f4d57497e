#include "il/error.h"

#include <inttypes.h>

static const char *const causes[] = {
    [CC_IL_OK] = "no error",
    [CC_IL_ERROR_NO_MEMORY] = "out of memory",
    [CC_IL_ERROR_NO_CODE] = "the body has no instructions",
    [CC_IL_ERROR_TOO_LARGE] = "the body is too large for its format",
    [CC_IL_ERROR_MAXSTACK] = "maxstack exceeds 65535",
    [CC_IL_ERROR_PROBE] = "a probe is not straight-line code",
    [CC_IL_ERROR_HEADER_TRUNCATED] = "the header is cut short",
    [CC_IL_ERROR_HEADER_FORMAT] = "the header is neither tiny nor fat",
    [CC_IL_ERROR_HEADER_SIZE] = "the fat header claims fewer than 12 bytes",
    [CC_IL_ERROR_CODE_TRUNCATED] = "the code is shorter than the header says",
    [CC_IL_ERROR_SECTION_TRUNCATED] = "a data section is cut short",
    [CC_IL_ERROR_SECTION_SIZE] = "a data section is smaller than its own header",
    [CC_IL_ERROR_OPCODE] = "unknown opcode",
    [CC_IL_ERROR_INSTRUCTION_TRUNCATED] = "an instruction runs past the end of the code",
    [CC_IL_ERROR_OPERAND] = "an operand does not fit its opcode",
    [CC_IL_ERROR_TARGET_OUTSIDE] = "a branch goes outside the code",
    [CC_IL_ERROR_TARGET_SPLITS] = "a branch goes into the middle of an instruction",
    [CC_IL_ERROR_CLAUSE_KIND] = "unknown kind of exception clause",
    [CC_IL_ERROR_CLAUSE_OUTSIDE] = "an exception clause reaches outside the code",
    [CC_IL_ERROR_CLAUSE_SPLITS] = "an exception clause splits an instruction",
    [CC_IL_ERROR_CLAUSE_EMPTY] = "an exception clause has an empty block",
};

void cc_il_print_error(cc_il_error error, cc_buffer *out)
{
    cc_buffer_puts(out, causes[error.code]);
    if (error.code >= CC_IL_ERROR_OPCODE)
        cc_buffer_printf(out, " at IL_%04" PRIx32, error.offset);
    else if (error.code >= CC_IL_ERROR_HEADER_TRUNCATED)
        cc_buffer_printf(out, " at byte %" PRIu32, error.offset);
}
