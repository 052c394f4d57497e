/* All of the registers as a value, for the tests of the hooks. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* In the order of call_with_registers.S. */
static const char *const integer_names[] = {"rax", "rbx", "rcx", "rdx", "rbp", "rdi", "r8", "r9",
                                            "r10", "r11", "r12", "r13", "r14", "r15", "rsi"};

typedef struct registers {
    uint64_t vectors[16][2];
    uint64_t integers[CC_LENGTH(integer_names)];
} registers;

void call_with_registers(void (*hook)(void), const registers *before, registers *after);

/* A hook that stores the registers that it gets in `hook_saw`, and returns with `hook_leaves`. */
void swapping_hook(void);
extern registers hook_saw, hook_leaves;

#define CALLEE_SAVED " rbx rbp r12 r13 r14 r15 "
#define ARGUMENTS " rcx rdx rdi r8 r9 rsi xmm0 xmm1 xmm2 xmm3 xmm4 xmm5 xmm6 xmm7 "
#define RESULTS " rax rdx xmm0 xmm1 "

static inline registers canaries(void)
{
    registers values;
    for (uint64_t i = 0; i < CC_LENGTH(values.integers); i++)
        values.integers[i] = 0x1111111111111100 * (i + 1) + i;
    for (uint64_t i = 0; i < CC_LENGTH(values.vectors); i++) {
        values.vectors[i][0] = 0x0101010101010101 * (0x20 + i);
        values.vectors[i][1] = 0x0101010101010101 * (0x40 + i);
    }
    return values;
}
