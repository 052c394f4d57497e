#include "asm/constant_function.h"

#include <stddef.h>

enum {
    RETURN = 0xc3,
    MOST_INSTRUCTIONS = 16
};

/* An instruction is recognised by the masked bits of its first bytes. */
static const struct {
    uint8_t bytes[4], mask[4];
    uint8_t size;
} harmless[] = {
    {{0xf3, 0x0f, 0x1e, 0xfa}, {0xff, 0xff, 0xff, 0xff}, 4}, /* endbr64 */
    {{0x55}, {0xff}, 1},                                     /* push rbp */
    {{0x48, 0x89, 0xe5}, {0xff, 0xff, 0xff}, 3},             /* mov rbp, rsp */
    {{0x89, 0x45, 0x80}, {0xff, 0xc7, 0x80}, 3},             /* mov [rbp - n], r32 */
    {{0x40, 0x89, 0x45, 0x80}, {0xf3, 0xff, 0xc7, 0x80}, 4}, /* the same with a REX prefix */
    {{0x31, 0xc0}, {0xff, 0xff}, 2},                         /* xor eax, eax */
    {{0xb8}, {0xff}, 5},                                     /* mov eax, n */
    {{0x5d}, {0xff}, 1},                                     /* pop rbp */
};

/* 0 for any other instruction. It reads no further than the first byte that differs. */
static size_t harmless_size(const uint8_t *code)
{
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++) {
        const uint8_t *mask = harmless[i].mask;
        size_t at = 0;
        while (at < 4 && mask[at] && (code[at] & mask[at]) == harmless[i].bytes[at])
            at++;
        if (at == 4 || !mask[at])
            return harmless[i].size;
    }
    return 0;
}

bool cc_is_constant_function(uintptr_t address)
{
    const uint8_t *code = (const uint8_t *)address;
    for (size_t seen = 0, size = 1; code && size != 0 && seen < MOST_INSTRUCTIONS; seen++) {
        if (*code == RETURN)
            return true;
        size = harmless_size(code);
        code += size;
    }
    return false;
}
