#include "asm/constant_function.h"

#include <stddef.h>

#define RETURN 0xd65f03c0U

enum {
    MOST_INSTRUCTIONS = 24
};

/* An instruction is recognised by its masked bits. */
static const struct {
    uint32_t bits, mask;
} harmless[] = {
    {0xd503201f, 0xfffff01f}, /* a hint: nop, bti, paciasp, autiasp */
    {0xd10003ff, 0xffc003ff}, /* sub sp, sp, n */
    {0x910003ff, 0xffc003ff}, /* add sp, sp, n */
    {0x910003fd, 0xffc003ff}, /* add x29, sp, n, which is also mov x29, sp */
    {0xa8007bfd, 0xfe007fff}, /* stp or ldp of x29 and x30, at sp */
    {0x390003e0, 0x3fc003e0}, /* str of any width to [sp, n] */
    {0x381003a0, 0x3ff00fe0}, /* stur of any width to [x29, -n] */
    {0x52800000, 0xff80001f}, /* movz w0, n */
    {0x12800000, 0xff80001f}, /* movn w0, n */
    {0x72800000, 0xff80001f}, /* movk w0, n */
    {0x320003e0, 0xffc003ff}, /* orr w0, wzr, n */
    {0x2a1f03e0, 0xffffffff}, /* mov w0, wzr */
};

static bool is_harmless(uint32_t instruction)
{
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++) {
        if ((instruction & harmless[i].mask) == harmless[i].bits)
            return true;
    }
    return false;
}

bool cc_is_constant_function(uintptr_t address)
{
    const uint32_t *code = (const uint32_t *)address;
    for (size_t i = 0; code && i < MOST_INSTRUCTIONS; i++) {
        if (code[i] == RETURN)
            return true;
        if (!is_harmless(code[i]))
            break;
    }
    return false;
}
