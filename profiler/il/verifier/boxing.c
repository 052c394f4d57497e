/* Byref-like values that would end up on the heap.
 *
 * The JIT accepts a box of one only in the four sequences that it folds away:
 *
 *     box R; brtrue                box R; isinst X; brtrue                (or brfalse)
 *     box R; unbox.any R           box R; isinst R; unbox.any R
 */
#include "il/body.h"
#include "il/verifier/checker.h"

static bool is_opcode(const cc_il_step *step, cc_il_opcode opcode)
{
    return step && cc_il_long_form(step->instruction.opcode) == opcode;
}

/* Whether the step's type is surely not `boxed`, which is byref-like. Two references may name one
 * type, so different tokens alone do not show that. */
static bool names_other_type(const cc_il_checker *checker, const cc_il_step *step, uint32_t boxed)
{
    uint32_t token = (uint32_t)step->instruction.operand;
    cc_il_type type;
    if (token == boxed)
        return false;
    if (CC_TOKEN_TABLE(token) == CC_TABLE_TYPE_DEF && CC_TOKEN_TABLE(boxed) == CC_TABLE_TYPE_DEF)
        return true;
    return cc_il_get_type(checker, token, &type) && !type.byref_like;
}

static bool is_folded(const cc_il_checker *checker, const cc_il_step *box, bool certain)
{
    const cc_il_step *next = cc_il_step_after(checker, box);
    const cc_il_step *cast = is_opcode(next, CC_IL_ISINST) ? next : NULL;
    if (cast)
        next = cc_il_step_after(checker, cast);
    if (!is_opcode(next, CC_IL_UNBOX_ANY))
        return is_opcode(next, CC_IL_BRTRUE) || is_opcode(next, CC_IL_BRFALSE);
    /* Generic code casts to another type behind a test, which the JIT folds first. */
    uint32_t boxed = (uint32_t)box->instruction.operand;
    return !certain || !(names_other_type(checker, next, boxed) ||
                         (cast && names_other_type(checker, cast, boxed)));
}

void cc_il_check_boxing(const cc_il_checker *checker, const cc_il_step *step, uint32_t token,
                        cc_il_answer byref_like)
{
    cc_il_opcode opcode = step->instruction.opcode;
    if (opcode != CC_IL_BOX && opcode != CC_IL_NEWARR)
        return;
    cc_il_count_check(checker, CC_IL_DEFECT_BYREF_LIKE_BOXED);
    bool certain = byref_like == CC_IL_ANSWER_YES;
    if (byref_like == CC_IL_ANSWER_NO || (opcode == CC_IL_BOX && is_folded(checker, step, certain)))
        return;
    cc_il_flag(
        checker, CC_IL_DEFECT_BYREF_LIKE_BOXED, certain ? CC_IL_FATAL_IF_REACHED : CC_IL_TOLERATED,
        step, "%s puts %s on the heap, and it %s", cc_il_step_name(step),
        cc_il_name_of(checker, token).text, certain ? "is byref-like" : "may be a ref struct");
}
