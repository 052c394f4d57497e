#include "il/opcode.h"

#include "base/buffer.h"

/* The one-byte opcodes fill the first 256 slots, and the two-byte ones follow. */
#define SLOT(encoding) (((encoding) > 0xff ? 0x100 : 0) + (encoding) % 0x100)

static const cc_il_opcode_info opcodes[] = {
#define ROW(id, name, encoding, operand, pops, pushes, flow)                                       \
    [SLOT(encoding)] = {name, CC_IL_OPERAND_##operand, pops, pushes, CC_IL_FLOW_##flow},
    CC_IL_OPCODES(ROW)
#undef ROW
};

const cc_il_opcode_info *cc_il_describe(uint32_t encoding)
{
    if (encoding > 0xff && encoding >> 8 != CC_IL_ESCAPE)
        return NULL;
    size_t slot = SLOT(encoding);
    return slot < CC_LENGTH(opcodes) && opcodes[slot].name ? &opcodes[slot] : NULL;
}

size_t cc_il_opcode_size(cc_il_opcode opcode)
{
    return opcode > 0xff ? 2 : 1;
}

size_t cc_il_operand_size(cc_il_operand operand)
{
    switch (operand) {
    case CC_IL_OPERAND_NONE:
        return 0;
    case CC_IL_OPERAND_INT8:
    case CC_IL_OPERAND_UINT8:
    case CC_IL_OPERAND_ARG8:
    case CC_IL_OPERAND_LOCAL8:
    case CC_IL_OPERAND_BRANCH8:
        return 1;
    case CC_IL_OPERAND_ARG16:
    case CC_IL_OPERAND_LOCAL16:
        return 2;
    case CC_IL_OPERAND_INT64:
    case CC_IL_OPERAND_FLOAT64:
        return 8;
    default:
        return 4;
    }
}

bool cc_il_is_branch(cc_il_operand operand)
{
    return operand == CC_IL_OPERAND_BRANCH8 || operand == CC_IL_OPERAND_BRANCH32;
}

bool cc_il_is_token(cc_il_operand operand)
{
    return operand >= CC_IL_OPERAND_METHOD && operand <= CC_IL_OPERAND_TOKEN;
}

cc_il_opcode cc_il_long_form(cc_il_opcode opcode)
{
    /* The short branches and the long ones are two runs in the same order. */
    if (opcode >= CC_IL_BR_S && opcode <= CC_IL_BLT_UN_S)
        return (cc_il_opcode)(opcode - CC_IL_BR_S + CC_IL_BR);
    return opcode == CC_IL_LEAVE_S ? CC_IL_LEAVE : opcode;
}
