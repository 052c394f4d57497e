/* What each opcode is called, what follows it, and what it does to the stack and to control. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "il/opcode_table.h"

enum {
    CC_IL_ESCAPE = 0xfe, /* the first byte of every two-byte opcode */
    CC_IL_VARIES = -1    /* a stack effect that depends on a signature */
};

/* An opcode's value is its encoding: CC_IL_RET is 0x2a and CC_IL_TAIL is 0xfe14. */
typedef enum cc_il_opcode {
#define CC_IL_ENUMERATOR(id, name, encoding, operand, pops, pushes, flow) CC_IL_##id = (encoding),
    CC_IL_OPCODES(CC_IL_ENUMERATOR)
#undef CC_IL_ENUMERATOR
} cc_il_opcode;

typedef enum cc_il_operand {
    CC_IL_OPERAND_NONE,
    CC_IL_OPERAND_INT8,
    CC_IL_OPERAND_UINT8,
    CC_IL_OPERAND_INT32,
    CC_IL_OPERAND_INT64,
    CC_IL_OPERAND_FLOAT32,
    CC_IL_OPERAND_FLOAT64,
    CC_IL_OPERAND_ARG8,
    CC_IL_OPERAND_ARG16,
    CC_IL_OPERAND_LOCAL8,
    CC_IL_OPERAND_LOCAL16,
    CC_IL_OPERAND_BRANCH8,
    CC_IL_OPERAND_BRANCH32,
    CC_IL_OPERAND_SWITCH,
    CC_IL_OPERAND_METHOD,
    CC_IL_OPERAND_FIELD,
    CC_IL_OPERAND_TYPE,
    CC_IL_OPERAND_STRING,
    CC_IL_OPERAND_SIGNATURE,
    CC_IL_OPERAND_TOKEN /* of a method, a field or a type */
} cc_il_operand;

/* Where control goes after an instruction. */
typedef enum cc_il_flow {
    CC_IL_FLOW_NEXT,
    CC_IL_FLOW_PREFIX,      /* to the next instruction, with which it forms a unit */
    CC_IL_FLOW_CALL,        /* to a callee, then to the next instruction */
    CC_IL_FLOW_BRANCH,      /* to the target */
    CC_IL_FLOW_CONDITIONAL, /* to a target or to the next instruction */
    CC_IL_FLOW_LEAVE,       /* to the target, having emptied the stack */
    CC_IL_FLOW_RETURN,
    CC_IL_FLOW_JUMP, /* to another method, for good */
    CC_IL_FLOW_THROW,
    CC_IL_FLOW_END_HANDLER /* back to the runtime, from a filter, finally or fault block */
} cc_il_flow;

typedef struct cc_il_opcode_info {
    const char *name;
    cc_il_operand operand;
    int pops;   /* stack slots, or CC_IL_VARIES */
    int pushes; /* likewise */
    cc_il_flow flow;
} cc_il_opcode_info;

/* Null if no opcode has this encoding. */
const cc_il_opcode_info *cc_il_describe(uint32_t encoding);

size_t cc_il_opcode_size(cc_il_opcode opcode);
/* For a switch, the size of its count alone. */
size_t cc_il_operand_size(cc_il_operand operand);

/* Whether the operand is a single branch target. */
bool cc_il_is_branch(cc_il_operand operand);
bool cc_il_is_token(cc_il_operand operand);

/* The form of a short branch that has a 4-byte displacement; any other opcode is its own. */
cc_il_opcode cc_il_long_form(cc_il_opcode opcode);
