/* What may follow each prefix (ECMA-335 III.2). */
#include "il/verifier/checker.h"

static bool is_prefix(const cc_il_step *step)
{
    return step->instruction.info && step->instruction.info->flow == CC_IL_FLOW_PREFIX &&
           step->instruction.opcode != CC_IL_NO;
}

static bool goes_through_address(cc_il_opcode opcode)
{
    return (opcode >= CC_IL_LDIND_I1 && opcode <= CC_IL_STIND_R8) || opcode == CC_IL_STIND_I ||
           opcode == CC_IL_LDFLD || opcode == CC_IL_STFLD || opcode == CC_IL_LDOBJ ||
           opcode == CC_IL_STOBJ || opcode == CC_IL_INITBLK || opcode == CC_IL_CPBLK;
}

static bool may_follow(cc_il_opcode prefix, cc_il_opcode opcode)
{
    switch (prefix) {
    case CC_IL_TAIL:
        return opcode == CC_IL_CALL || opcode == CC_IL_CALLVIRT || opcode == CC_IL_CALLI;
    case CC_IL_CONSTRAINED:
        return opcode == CC_IL_CALLVIRT || opcode == CC_IL_CALL || opcode == CC_IL_LDFTN;
    case CC_IL_READONLY:
        return opcode == CC_IL_LDELEMA || opcode == CC_IL_CALL || opcode == CC_IL_CALLVIRT;
    case CC_IL_VOLATILE:
        return goes_through_address(opcode) || opcode == CC_IL_LDSFLD || opcode == CC_IL_STSFLD;
    case CC_IL_UNALIGNED:
        return goes_through_address(opcode);
    default:
        return true;
    }
}

static cc_il_defect_kind kind_of(cc_il_opcode prefix)
{
    if (prefix == CC_IL_TAIL)
        return CC_IL_DEFECT_TAIL_CALL;
    return prefix == CC_IL_CONSTRAINED ? CC_IL_DEFECT_CONSTRAINED : CC_IL_DEFECT_PREFIX;
}

static void check_prefix(const cc_il_checker *checker, const cc_il_step *prefix,
                         const cc_il_step *governed)
{
    cc_il_opcode opcode = prefix->instruction.opcode;
    cc_il_defect_kind kind = kind_of(opcode);
    const cc_il_step *next = cc_il_step_after(checker, governed);
    int64_t alignment = prefix->instruction.operand;
    cc_il_count_check(checker, kind);
    if (!may_follow(opcode, governed->instruction.opcode))
        cc_il_advise(cc_il_flag(checker, kind, CC_IL_FATAL, governed,
                                "%s cannot follow the prefix %s", cc_il_step_name(governed),
                                cc_il_step_name(prefix)),
                     "Insert code before a prefix, never after it. If you replace an instruction, "
                     "remove its prefix too.");
    else if (opcode == CC_IL_TAIL && next && next->instruction.opcode != CC_IL_RET)
        cc_il_advise(cc_il_flag(checker, kind, CC_IL_FATAL, next,
                                "%s follows a tail call, where only ret may",
                                cc_il_step_name(next)),
                     "Insert your exit code before the `tail.` prefix, or remove the prefix.");
    else if (opcode == CC_IL_UNALIGNED && alignment != 1 && alignment != 2 && alignment != 4)
        cc_il_advise(cc_il_flag(checker, kind, CC_IL_FATAL_IF_REACHED, prefix,
                                "unaligned. takes 1, 2 or 4, not %" PRId64, alignment),
                     "Copy the prefix's one-byte operand with it.");
}

void cc_il_check_prefixes(const cc_il_checker *checker)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < checker->step_count; i++) {
        checker->steps[i].prefixed = i > first;
        if (checker->steps[i].instruction.opcode == CC_IL_NO)
            cc_il_advise(cc_il_flag(checker, CC_IL_DEFECT_PREFIX, CC_IL_FATAL_IF_REACHED,
                                    &checker->steps[i],
                                    "the JIT does not implement the prefix no."),
                         "Remove the prefix.");
        if (is_prefix(&checker->steps[i]))
            continue;
        for (uint32_t seen = 0; first < i; first++) {
            const cc_il_step *prefix = &checker->steps[first];
            uint32_t bit = 1U << prefix->instruction.opcode % 32;
            if (seen & bit)
                cc_il_flag(checker, kind_of(prefix->instruction.opcode), CC_IL_TOLERATED, prefix,
                           "%s is given twice", cc_il_step_name(prefix));
            else
                check_prefix(checker, prefix, &checker->steps[i]);
            seen |= bit;
        }
        first = i + 1;
    }
}
