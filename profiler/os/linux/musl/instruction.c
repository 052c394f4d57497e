#include "os/linux/musl/instruction.h"

#include <stdbool.h>

enum {
    MOST_PREFIXES = 8,
    WIDE = 0x48,       /* the REX prefix with W alone */
    HIGH_REGISTER = 4, /* REX.R */
    HIGH_BASE = 1,     /* REX.B */
    RSP = 4,
    RBP = 5,
    ESCAPED = 0x100, /* added to an opcode that follows 0F */
    OTHER = 0x200,   /* any opcode of a later map */
};

/* What follows each opcode, sixteen to a line. A capital means that a ModRM byte comes first.
 *
 *   . M  nothing     b B  a byte     w  two bytes    z Z  two or four, by the operand size
 *   v    two, four or eight          q  eight        T    as B or Z, if the instruction is `test`
 */
static const char forms[] = "MMMMbz..MMMMbz.."
                            "MMMMbz..MMMMbz.."
                            "MMMMbz..MMMMbz.."
                            "MMMMbz..MMMMbz.."
                            "................"
                            "................"
                            "...M....zZbB...."
                            "bbbbbbbbbbbbbbbb"
                            "BZ.BMMMMMMMMMMMM"
                            "................"
                            "qqqq....bz......"
                            "bbbbbbbbvvvvvvvv"
                            "BBw...BZ..w..b.."
                            "MMMM....MMMMMMMM"
                            "bbbbbbbbzz.b...."
                            "......TT......MM"
                            /* After 0F. */
                            "MMMM.........M.."
                            "MMMMMMMMMMMMMMMM"
                            "MMMM....MMMMMMMM"
                            "................"
                            "MMMMMMMMMMMMMMMM"
                            "MMMMMMMMMMMMMMMM"
                            "MMMMMMMMMMMMMMMM"
                            "BBBBMMM.MM..MMMM"
                            "zzzzzzzzzzzzzzzz"
                            "MMMMMMMMMMMMMMMM"
                            "...MBM.....MBMMM"
                            "MMMMMMMMMMBMMMMM"
                            "MMBMBBBM........"
                            "MMMMMMMMMMMMMMMM"
                            "MMMMMMMMMMMMMMMM"
                            "MMMMMMMMMMMMMMMM";

typedef struct fields {
    const uint8_t *next;
    bool is_narrow;
    unsigned rex, opcode, mode, reg, base;
    int32_t displacement, immediate;
} fields;

static int32_t take(fields *from, unsigned size)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < size && i < sizeof value; i++)
        value |= (uint32_t)from->next[i] << 8 * i;
    from->next += size;
    return size == 1 ? (int8_t)value : (int32_t)value;
}

static bool is_prefix(uint8_t byte)
{
    return (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || byte == 0xf0 || (byte & 0xfe) == 0xf2;
}

/* Returns the form. */
static char take_opcode(fields *it)
{
    for (int i = 0; i < MOST_PREFIXES && is_prefix(*it->next); i++)
        it->is_narrow |= *it->next++ == 0x66;
    it->rex = (*it->next & 0xf0) == 0x40 ? *it->next++ : 0;
    unsigned first = *it->next, map = 0;
    if (first == 0x0f) {
        map = it->next[1] == 0x38 ? 2 : it->next[1] == 0x3a ? 3 : 1;
        it->next += map == 1 ? 1 : 2;
    } else if (first == 0xc5 || first == 0xc4 || first == 0x62) { /* VEX and EVEX */
        map = first == 0xc5 ? 1 : it->next[1] & 3;
        it->next += first == 0xc5 ? 2 : first == 0xc4 ? 3 : 4;
    }
    unsigned last = *it->next++;
    it->opcode = map > 1 ? OTHER : map * ESCAPED + last;
    return (char)(map > 1 ? "MB"[map - 2] : forms[it->opcode]);
}

static void take_operands(fields *it)
{
    unsigned byte = *it->next++;
    it->mode = byte >> 6;
    it->reg = byte >> 3 & 7;
    it->base = byte & 7;
    if (it->mode == 3)
        return;
    unsigned base = it->base == RSP ? *it->next++ & 7 : it->base;
    it->displacement = take(it, it->mode == 1 ? 1 : it->mode == 2 || base == RBP ? 4 : 0);
}

static unsigned immediate_size(const fields *it, char form)
{
    bool is_wide = (it->rex & WIDE) == WIDE;
    unsigned usual = it->is_narrow && !is_wide ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return is_wide ? 8 : usual;
    case 'q':
        return 8;
    case 'T':
        return it->reg > 1 ? 0 : it->opcode == 0xf6 ? 1 : usual;
    default:
        return 0;
    }
}

static cc_instruction doing(cc_effect effect, int32_t operand)
{
    return (cc_instruction){0, effect, operand};
}

/* For the instructions with a ModRM byte, whose operands are 64 bits wide. */
static cc_instruction effect_of_arithmetic(const fields *it)
{
    bool base_is_rsp = it->base == RSP && !(it->rex & HIGH_BASE);
    bool reg_is_rsp = it->reg == RSP && !(it->rex & HIGH_REGISTER);
    bool changes_rsp = it->mode == 3 && base_is_rsp;
    switch (it->opcode) {
    case 0x81:
    case 0x83: /* `reg` is the operation: 0 adds, 5 subtracts, and 7 compares */
        if (changes_rsp && (it->reg == 0 || it->reg == 5))
            return doing(CC_GROWS_STACK, it->reg == 5 ? it->immediate : -it->immediate);
        return doing(changes_rsp && it->reg != 7 ? CC_LOSES_RSP : CC_PLAIN, 0);
    case 0x8d: /* lea */
        if (reg_is_rsp)
            return doing(base_is_rsp ? CC_GROWS_STACK : CC_LOSES_RSP, -it->displacement);
        return doing(it->mode == 0 && it->base == RBP ? CC_TAKES_ADDRESS : CC_PLAIN,
                     it->displacement);
    case 0x89: /* mov */
        if (it->rex == WIDE && it->mode == 3 && reg_is_rsp && it->base == RBP)
            return doing(CC_COPIES_RSP_TO_RBP, 0);
        return doing(changes_rsp ? CC_LOSES_RSP : CC_PLAIN, 0);
    case 0x01:
    case 0x29:
        return doing(changes_rsp ? CC_LOSES_RSP : CC_PLAIN, 0);
    case 0x03:
    case 0x2b:
    case 0x8b:
        return doing(reg_is_rsp ? CC_LOSES_RSP : CC_PLAIN, 0);
    default:
        return doing(CC_PLAIN, 0);
    }
}

static cc_instruction effect_of(const fields *it)
{
    unsigned opcode = it->opcode;
    bool names_rbp = (opcode & 7) == RBP && !(it->rex & HIGH_BASE);
    if (opcode >= 0x50 && opcode < 0x58)
        return doing(names_rbp ? CC_PUSHES_RBP : CC_GROWS_STACK, 8);
    if (opcode >= 0x58 && opcode < 0x60)
        return doing(names_rbp ? CC_POPS_RBP : CC_GROWS_STACK, -8);
    if (opcode >> 4 == 7 || opcode >> 4 == (ESCAPED + 0x80) >> 4 || opcode >> 2 == 0xe0 >> 2)
        return doing(CC_BRANCHES, it->immediate);
    switch (opcode) {
    case 0x00: /* between sections */
        return doing(it->mode == 0 && it->reg == 0 && it->base == 0 ? CC_PADS : CC_PLAIN, 0);
    case 0x90:
        return doing(it->rex & HIGH_BASE ? CC_PLAIN : CC_PADS, 0);
    case ESCAPED + 0x1f:
        return doing(CC_PADS, 0);
    case 0x68:
    case 0x6a:
    case 0x9c:
        return doing(CC_GROWS_STACK, 8);
    case 0x8f:
    case 0x9d:
        return doing(CC_GROWS_STACK, -8);
    case 0xc9:
        return doing(CC_LEAVES, 0);
    case 0xc2:
    case 0xc3:
        return doing(CC_RETURNS, 0);
    case 0xcc:
    case ESCAPED + 0x0b: /* not hlt, which musl crashes with: the compiler expects it to go on */
        return doing(CC_TRAPS, 0);
    case 0xe8:
        return doing(CC_CALLS, it->immediate);
    case 0xe9:
    case 0xeb:
        return doing(CC_JUMPS, it->immediate);
    case 0xff:
        if (it->reg == 6)
            return doing(CC_GROWS_STACK, 8);
        return doing(it->reg == 2   ? CC_CALLS_INDIRECTLY
                     : it->reg == 4 ? CC_JUMPS_INDIRECTLY
                                    : CC_PLAIN,
                     0);
    default:
        return (it->rex & WIDE) == WIDE ? effect_of_arithmetic(it) : doing(CC_PLAIN, 0);
    }
}

cc_instruction cc_instruction_at(const uint8_t *code)
{
    fields it = {.next = code};
    char form = take_opcode(&it);
    if (form >= 'A' && form <= 'Z')
        take_operands(&it);
    it.immediate = take(&it, immediate_size(&it, form));
    cc_instruction found = effect_of(&it);
    found.size = (unsigned)(it.next - code);
    return found;
}
