/* Which instruction of the original gets the mark. */
#include "il/counterpart.h"
#include "il_verdicts.h"

/* For each instruction of the new code, all of one byte but `leave.s` and `ldloc.s`, the digit of
 * its counterpart's offset, or a dot. */
static void assert_marks(const char *expected, const uint8_t *old, size_t old_size,
                         const uint8_t *new, size_t new_size)
{
    cc_buffer before = il_assemble(0, old, old_size, NULL, 0);
    cc_buffer after = il_assemble(0, new, new_size, NULL, 0), marks = {0};
    for (uint32_t at = 0; at < new_size;
         at += 1U + (new[at] == OP(LEAVE_S) || new[at] == OP(LDLOC_S))) {
        uint32_t mark =
            cc_il_counterpart(il_bytes(&after), after.size, at, il_bytes(&before), before.size);
        cc_buffer_printf(&marks, "%c", mark == CC_IL_NOWHERE ? '.' : '0' + (int)mark);
    }
    assert_string_equal(cc_buffer_text(&marks), expected);
    cc_buffer_free(&before);
    cc_buffer_free(&after);
    cc_buffer_free(&marks);
}

#define SUM OP(LDARG_0), OP(LDARG_1), OP(ADD)

TEST(inserted_code_has_no_counterpart)
{
    assert_marks("..012..3", BYTES(SUM, OP(RET)),
                 BYTES(OP(LDNULL), OP(POP), SUM, OP(DUP), OP(POP), OP(RET)));
    /* This ldarg.1 is before the only ldarg.0, so it cannot be the original's. */
    assert_marks("..0123", BYTES(SUM, OP(RET)), BYTES(OP(LDARG_1), OP(POP), SUM, OP(RET)));
}

TEST(of_two_candidates_neither_is_marked)
{
    assert_marks("...123", BYTES(SUM, OP(RET)), BYTES(OP(LDARG_0), OP(POP), SUM, OP(RET)));
}

TEST(another_form_is_the_same_instruction)
{
    assert_marks("01", BYTES(OP(LDLOC_2), OP(RET)), BYTES(OP(LDLOC_S), 2, OP(RET)));
}

TEST(what_replaced_a_ret_is_matched_with_it)
{
    assert_marks("01123.45..", BYTES(OP(LDNULL), OP(RET), OP(LDARG_0), OP(NEG), OP(NOT), OP(RET)),
                 BYTES(OP(LDNULL), OP(STLOC_0), OP(LEAVE_S), 0, OP(LDARG_0), OP(NEG), OP(NOP),
                       OP(NOT), OP(LEAVE_S), 0, OP(LDLOC_0), OP(RET)));
}

TEST(a_removed_instruction_shifts_no_mark)
{
    assert_marks("01.345", BYTES(OP(LDARG_0), OP(NEG), OP(NOT), OP(LDARG_1), OP(NOT), OP(RET)),
                 BYTES(OP(LDARG_0), OP(NEG), OP(NOP), OP(LDARG_1), OP(NOT), OP(RET)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inserted_code_has_no_counterpart),
        cmocka_unit_test(of_two_candidates_neither_is_marked),
        cmocka_unit_test(another_form_is_the_same_instruction),
        cmocka_unit_test(what_replaced_a_ret_is_matched_with_it),
        cmocka_unit_test(a_removed_instruction_shifts_no_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
