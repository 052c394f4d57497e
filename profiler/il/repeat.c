#include "il/repeat.h"

#include "base/hash.h"
#include "base/map.h"

/* A count is stored above this, since the map cannot hold a zero. */
#define BIAS (UINT64_C(1) << 40)

/* What the instruction counts as; 0 if it only moves values or control about. */
static uint64_t kind_of(cc_il_instruction instruction, bool same_callees)
{
    cc_il_opcode opcode = instruction.opcode;
    const cc_il_opcode_info *info = cc_il_describe(opcode);
    if (info->flow == CC_IL_FLOW_CALL)
        return (same_callees ? (uint64_t)instruction.operand << 16 : 0) | opcode;
    bool moves_a_value = opcode <= CC_IL_POP || info->operand == CC_IL_OPERAND_ARG16 ||
                         info->operand == CC_IL_OPERAND_LOCAL16;
    return info->flow == CC_IL_FLOW_NEXT && !moves_a_value ? opcode : 0;
}

static void tally(cc_map *counts, const cc_il_body *body, int64_t each, bool same_callees)
{
    for (cc_il_ref at = cc_il_first(body); at != CC_IL_END; at = cc_il_next(body, at)) {
        uint64_t kind = kind_of(cc_il_at(body, at)->instruction, same_callees);
        uint64_t count = kind ? cc_map_get(counts, kind) : 0;
        cc_map_put(counts, kind, (count ? count : BIAS) + (uint64_t)each);
    }
}

/* Constants and tokens tell one probe from another. Other instructions count as nothing. */
static uint64_t mark_of(cc_il_instruction instruction)
{
    cc_il_opcode opcode = instruction.opcode;
    bool is_constant = opcode >= CC_IL_LDC_I4_M1 && opcode <= CC_IL_LDC_I8;
    if (!is_constant && !cc_il_is_token(cc_il_describe(opcode)->operand))
        return 0;
    /* A rewriter may write a constant in another form. */
    int64_t value =
        opcode < CC_IL_LDC_I4_S ? (int64_t)opcode - CC_IL_LDC_I4_0 : instruction.operand;
    return cc_hash(CC_HASH_START + is_constant, &value, sizeof value) | 1;
}

/* Whether `second` has every mark of `first`, as often. */
static bool keeps(const cc_il_body *first, const cc_il_body *second)
{
    cc_map left = {0};
    for (cc_il_ref at = cc_il_first(second); at != CC_IL_END; at = cc_il_next(second, at)) {
        uint64_t mark = mark_of(cc_il_at(second, at)->instruction);
        if (mark)
            cc_map_put(&left, mark, cc_map_get(&left, mark) + 1);
    }
    bool all = true;
    for (cc_il_ref at = cc_il_first(first); all && at != CC_IL_END; at = cc_il_next(first, at)) {
        uint64_t mark = mark_of(cc_il_at(first, at)->instruction);
        uint64_t count = mark ? cc_map_get(&left, mark) : 0;
        all = !mark || (count > 0 && cc_map_put(&left, mark, count - 1));
    }
    cc_map_free(&left);
    return all;
}

bool cc_il_repeats_rewrite(const cc_il_body *original, const cc_il_body *first,
                           const cc_il_body *second, bool same_callees)
{
    cc_map added_first = {0};
    cc_map added_second = {0};
    tally(&added_first, first, 1, same_callees);
    tally(&added_first, original, -1, same_callees);
    tally(&added_second, second, 1, same_callees);
    tally(&added_second, first, -1, same_callees);

    bool any = false;
    bool all = true;
    for (cc_il_ref at = cc_il_first(first); at != CC_IL_END; at = cc_il_next(first, at)) {
        uint64_t kind = kind_of(cc_il_at(first, at)->instruction, same_callees);
        if (kind != 0 && cc_map_get(&added_first, kind) > BIAS) {
            any = true;
            all = all && cc_map_get(&added_second, kind) > BIAS;
        }
    }
    cc_map_free(&added_first);
    cc_map_free(&added_second);
    return any && all && keeps(first, second);
}
