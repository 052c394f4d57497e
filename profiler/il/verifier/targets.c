/* Where branches land, and how the code ends. The JIT looks at these in dead code too. */
#include "il/verifier/checker.h"

static void check_target(const cc_il_checker *checker, const cc_il_step *step, int64_t target)
{
    cc_il_defect_kind kind = step->instruction.opcode == CC_IL_SWITCH ? CC_IL_DEFECT_SWITCH_TARGET
                                                                      : CC_IL_DEFECT_BRANCH_TARGET;
    const cc_il_step *landing = cc_il_step_at(checker, target);
    cc_il_count_check(checker, kind);
    if (target < 0 || target >= checker->header.code_size)
        cc_il_flag(checker, kind, CC_IL_FATAL, step,
                   "%s goes to offset %" PRId64 ", outside the %" PRIu32 " bytes of code",
                   cc_il_step_name(step), target, checker->header.code_size);
    else if (!landing)
        cc_il_flag(checker, kind, CC_IL_FATAL, step,
                   "%s goes to " CC_IL_OFFSET ", in the middle of an instruction",
                   cc_il_step_name(step), (uint32_t)target);
    else if (landing->prefixed)
        cc_il_advise(cc_il_flag(checker, kind, CC_IL_FATAL, step,
                                "%s goes to " CC_IL_OFFSET ", between a prefix and its instruction",
                                cc_il_step_name(step), (uint32_t)target),
                     "Aim at the prefix, which is part of the instruction.");
}

void cc_il_mark_targets(const cc_il_checker *checker)
{
    for (uint32_t i = 0; i < checker->step_count; i++) {
        const cc_il_raw_instruction *instruction = &checker->steps[i].instruction;
        for (uint32_t j = 0; j < cc_il_target_count(instruction); j++) {
            cc_il_step *step = cc_il_step_at(checker, cc_il_target(checker->code, instruction, j));
            if (step)
                step->is_target = true;
        }
    }
}

void cc_il_check_targets(const cc_il_checker *checker)
{
    for (uint32_t i = 0; i < checker->step_count; i++) {
        const cc_il_raw_instruction *instruction = &checker->steps[i].instruction;
        for (uint32_t j = 0; j < cc_il_target_count(instruction); j++)
            check_target(checker, &checker->steps[i], cc_il_target(checker->code, instruction, j));
    }
    const cc_il_step *last = &checker->steps[checker->step_count - 1];
    cc_il_count_check(checker, CC_IL_DEFECT_FALL_OFF_END);
    if (cc_il_falls_through(last))
        cc_il_flag(checker, CC_IL_DEFECT_FALL_OFF_END, CC_IL_FATAL, last,
                   "the code ends with %s, and control would run past it", cc_il_step_name(last));
}
