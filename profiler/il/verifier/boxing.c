/* Byref-like values that would end up on the heap.
 *
 * The JIT accepts a box of one only in the four sequences that it folds away:
 *
 *     box R; brtrue                box R; isinst X; brtrue                (or brfalse)
 *     box R; unbox.any R           box R; isinst R; unbox.any R
 *
 * It sees one only within a basic block. .NET 8, 9 and 10 agree on this, optimising or not.
 */
#include "il/blob.h"
#include "il/body.h"
#include "il/types/form.h"

static bool continues_with(const cc_il_step *step, cc_il_opcode opcode)
{
    return step && !step->is_target && cc_il_long_form(step->instruction.opcode) == opcode;
}

static bool are_laid_out_differently(const cc_il_checker *checker, uint32_t one, uint32_t other)
{
    enum {
        FUEL = 4096
    };
    cc_il_pool pool = {checker, .fuel = FUEL};
    uint64_t a = cc_il_form_of(&pool, one, &(cc_il_scope){0})->identity;
    uint64_t b = cc_il_form_of(&pool, other, &(cc_il_scope){0})->identity;
    cc_il_pool_free(&pool);
    return a != 0 && b != 0 && a != b;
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
    return (cc_il_get_type(checker, token, &type) && !type.byref_like) ||
           are_laid_out_differently(checker, token, boxed);
}

static bool is_folded(const cc_il_checker *checker, const cc_il_step *box, bool certain)
{
    const cc_il_step *next = cc_il_step_after(checker, box);
    const cc_il_step *cast = continues_with(next, CC_IL_ISINST) ? next : NULL;
    if (cast)
        next = cc_il_step_after(checker, cast);
    if (!continues_with(next, CC_IL_UNBOX_ANY))
        return continues_with(next, CC_IL_BRTRUE) || continues_with(next, CC_IL_BRFALSE);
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

/* To call a method that a struct only inherits, the JIT boxes the struct. */
void cc_il_check_implied_boxing(const cc_il_checker *checker, const cc_il_step *step,
                                uint32_t owner)
{
    uint32_t token = (uint32_t)step[-1].instruction.operand, definition = token;
    uint32_t method = (uint32_t)step->instruction.operand;
    cc_il_row row;
    cc_il_type type, declarer;
    if (CC_TOKEN_TABLE(token) == CC_TABLE_TYPE_SPEC &&
        cc_il_get_row(checker, token, &row) == CC_IL_ANSWER_YES)
        definition = cc_il_generic_type((cc_il_blob){row.signature, .left = row.signature_size});
    if (!cc_il_get_type(checker, definition, &type))
        return;
    cc_il_count_check(checker, CC_IL_DEFECT_BYREF_LIKE_BOXED);
    if (type.byref_like && cc_il_get_type(checker, owner, &declarer) && !declarer.interface &&
        !declarer.value_type &&
        checker->tables->inherits(checker->tables->context, definition, method) == CC_IL_ANSWER_YES)
        cc_il_advise(
            cc_il_flag(
                checker, CC_IL_DEFECT_BYREF_LIKE_BOXED, CC_IL_FATAL_IF_REACHED, step,
                "%s is byref-like, and would be boxed to call %s, which it does not override",
                cc_il_name_of(checker, token).text, cc_il_name_of(checker, method).text),
            "The prefix `constrained.` avoids a box only if the struct has its own method.");
}
