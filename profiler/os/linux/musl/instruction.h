/* As much of an x64 instruction as it takes to follow the stack pointer through compiled code. */
#pragma once

#include <stdint.h>

typedef enum cc_effect {
    CC_PLAIN,
    CC_PADS,
    CC_GROWS_STACK, /* by `operand` bytes, which may be negative */
    CC_PUSHES_RBP,
    CC_POPS_RBP,
    CC_COPIES_RSP_TO_RBP,
    CC_LEAVES,
    CC_LOSES_RSP,
    CC_RETURNS,
    CC_TRAPS,
    CC_JUMPS_INDIRECTLY,
    CC_CALLS_INDIRECTLY,
    /* For these, `operand` is the distance from the next instruction. */
    CC_CALLS,
    CC_JUMPS,
    CC_BRANCHES,
    CC_TAKES_ADDRESS,
} cc_effect;

typedef struct cc_instruction {
    unsigned size;
    cc_effect effect;
    int32_t operand;
} cc_instruction;

enum {
    CC_LONGEST_INSTRUCTION = 24 /* that it reads, whatever the bytes are */
};

cc_instruction cc_instruction_at(const uint8_t *code);
