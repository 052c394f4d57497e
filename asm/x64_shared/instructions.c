#include "asm/x64_shared/instructions.h"

#include <stddef.h>
#include <string.h>

enum {
    JUMP = 0xe9, /* as in the thunks of incremental linking */
    JUMP_SIZE = 5,
    LONGEST_PATTERN = 7,

    /* Masks: all the bits; those of a REX prefix but W and R; those of a ModRM byte but its
     * register. */
    ALL = 0xff,
    REX = 0xf3,
    MODRM = 0xc7,
};

/* An instruction is recognised by the masked bits of its first bytes. */
static const struct {
    uint8_t bytes[LONGEST_PATTERN], mask[LONGEST_PATTERN];
    uint8_t size;
    cc_effect effect;
} known[] = {
    {{0xc3}, {ALL}, 1, CC_RETURNS},                                    /* ret */
    {{0xc2, 0x00, 0x00}, {ALL, ALL, ALL}, 3, CC_RETURNS},              /* ret 0 */
    {{0xf3, 0x0f, 0x1e, 0xfa}, {ALL, ALL, ALL, ALL}, 4, CC_NO_EFFECT}, /* endbr64 */

    /* Microsoft's /RTC fills the frame: mov ecx, n; then mov eax, 0xcccccccc and rep stosd. */
    {{0xb9}, {ALL}, 5, CC_NO_EFFECT},
    {{0xb8, 0xcc, 0xcc, 0xcc, 0xcc, 0xf3, 0xab},
     {ALL, ALL, ALL, ALL, ALL, ALL, ALL},
     7,
     CC_SETS_CONSTANT},
    {{0x48, 0x8b, 0xfc}, {ALL, ALL, ALL}, 3, CC_NO_EFFECT},            /* mov rdi, rsp */
    {{0x48, 0x8d, 0x7c, 0x24}, {ALL, ALL, ALL, ALL}, 5, CC_NO_EFFECT}, /* lea rdi, [rsp + n] */

    {{0x31, 0xc0}, {0xfd, ALL}, 2, CC_SETS_CONSTANT}, /* xor eax, eax, in either form */
    {{0xb8}, {ALL}, 5, CC_SETS_CONSTANT},             /* mov eax, n */

    {{0x50}, {0xf8}, 1, CC_GROWS_STACK},                        /* push */
    {{0x40, 0x50}, {0xf6, 0xf8}, 2, CC_GROWS_STACK},            /* the same with a REX prefix */
    {{0x48, 0x83, 0xec}, {ALL, ALL, ALL}, 4, CC_GROWS_STACK},   /* sub rsp, n */
    {{0x48, 0x81, 0xec}, {ALL, ALL, ALL}, 7, CC_GROWS_STACK},   /* the same with 32 bits */
    {{0x59}, {0xfb}, 1, CC_SHRINKS_STACK},                      /* pop rcx or rbp */
    {{0x5e}, {0xfe}, 1, CC_SHRINKS_STACK},                      /* pop rsi or rdi */
    {{0x48, 0x83, 0xc4}, {ALL, ALL, ALL}, 4, CC_SHRINKS_STACK}, /* add rsp, n */
    {{0x48, 0x81, 0xc4}, {ALL, ALL, ALL}, 7, CC_SHRINKS_STACK}, /* the same with 32 bits */
    {{0x48, 0x8d, 0x65}, {ALL, ALL, ALL}, 4, CC_SHRINKS_STACK}, /* lea rsp, [rbp + n] */
    {{0x48, 0x8d, 0xa5}, {ALL, ALL, ALL}, 7, CC_SHRINKS_STACK}, /* the same with 32 bits */

    {{0x48, 0x89, 0xe5}, {ALL, ALL, ALL}, 3, CC_NO_EFFECT},            /* mov rbp, rsp */
    {{0x48, 0x8b, 0xec}, {ALL, ALL, ALL}, 3, CC_NO_EFFECT},            /* its other form */
    {{0x48, 0x8d, 0x6c, 0x24}, {ALL, ALL, ALL, ALL}, 5, CC_NO_EFFECT}, /* lea rbp, [rsp + n] */

    /* Unoptimised code copies its arguments. The second of each pair has a REX prefix. */
    {{0x89, 0x45}, {ALL, MODRM}, 3, CC_NO_EFFECT}, /* mov [rbp + n], r */
    {{0x40, 0x89, 0x45}, {REX, ALL, MODRM}, 4, CC_NO_EFFECT},
    {{0x89, 0x44, 0x24}, {ALL, MODRM, ALL}, 4, CC_NO_EFFECT}, /* mov [rsp + n], r */
    {{0x40, 0x89, 0x44, 0x24}, {REX, ALL, MODRM, ALL}, 5, CC_NO_EFFECT},
    {{0x89, 0x04, 0x24}, {ALL, MODRM, ALL}, 3, CC_NO_EFFECT}, /* mov [rsp], r */
    {{0x40, 0x89, 0x04, 0x24}, {REX, ALL, MODRM, ALL}, 4, CC_NO_EFFECT},
    {{0x8b, 0x44, 0x24}, {ALL, MODRM, ALL}, 4, CC_LOADS_VALUE}, /* mov r, [rsp + n] */
    {{0x40, 0x8b, 0x44, 0x24}, {REX, ALL, MODRM, ALL}, 5, CC_LOADS_VALUE},
    {{0x40, 0x8b, 0x84, 0x24}, {REX, ALL, MODRM, ALL}, 8, CC_LOADS_VALUE}, /* with 32 bits */
};

/* It reads no further than the first byte that differs. */
cc_effect cc_step_over(uintptr_t *address)
{
    const uint8_t *code = (const uint8_t *)*address;
    if (*code == JUMP) {
        int32_t distance;
        memcpy(&distance, code + 1, sizeof distance);
        *address += JUMP_SIZE + (uintptr_t)(intptr_t)distance;
        return CC_NO_EFFECT;
    }
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        const uint8_t *mask = known[i].mask;
        size_t at = 0;
        while (at < LONGEST_PATTERN && mask[at] && (code[at] & mask[at]) == known[i].bytes[at])
            at++;
        if (at == LONGEST_PATTERN || !mask[at]) {
            *address += known[i].size;
            return known[i].effect;
        }
    }
    return CC_UNKNOWN_EFFECT;
}
