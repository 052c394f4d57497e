/* Insertion: which references move to the new code, and that they survive further edits. */
#include "il_support.h"

#include <stdio.h>

/* Inserts a nop before IL_0003: a branch target where a try ends and its handler starts. */
static void check_take(unsigned take, int target, int handler_start, int try_end)
{
    cc_il_body body = il_decode(BYTES(FAT(SECTIONS, 1, 4, 0), 0x2b, 1, 0x01, 0xdc, SMALL_SECTION(1),
                                      SMALL_CLAUSE(2, 2, 1, 3, 1, 0)));
    il_insert_nops(&body, il_find(&body, 3), 1, take);
    char expected[256];
    (void)snprintf(expected, sizeof expected,
                   ".header fat size=5 maxstack=1\n"
                   "IL_0000: br.s IL_%04d\n"
                   "IL_0002: break\n"
                   "IL_0003: nop\n"
                   "IL_0004: endfinally\n"
                   ".try IL_0002 to IL_%04d finally handler IL_%04d to IL_0005",
                   target, try_end, handler_start);
    il_assert_listing(&body, expected);
    cc_il_body_free(&body);
}

TEST(each_flag_moves_only_its_own_references)
{
    check_take(CC_IL_TAKE_NOTHING, 4, 4, 4);
    check_take(CC_IL_TAKE_TARGETS, 3, 4, 4);
    check_take(CC_IL_TAKE_BLOCK_STARTS, 4, 3, 4);
    check_take(CC_IL_TAKE_BLOCK_ENDS, 4, 4, 3);
    check_take(CC_IL_TAKE_ALL, 3, 3, 3);
}

TEST(appended_code_can_join_the_last_block_or_stay_out)
{
    cc_il_body body = il_decode(BYTES(FAT(SECTIONS, 1, 2, 0), 0x01, 0x01, 0, 0, SMALL_SECTION(1),
                                      SMALL_CLAUSE(4, 0, 1, 1, 1, 0)));
    il_insert_nops(&body, CC_IL_END, 1, CC_IL_TAKE_NOTHING);
    il_insert_nops(&body, CC_IL_END, 1, CC_IL_TAKE_BLOCK_ENDS);
    il_assert_bytes(&body, BYTES(FAT(SECTIONS, 1, 4, 0), 0x01, 0x01, 0, 0, SMALL_SECTION(1),
                                 SMALL_CLAUSE(4, 0, 1, 1, 2, 0)));
    cc_il_body_free(&body);
}

TEST(a_reference_that_moved_belongs_to_the_new_code)
{
    cc_il_body body = il_decode(BYTES(TINY(3), 0x2b, 0, 0x2a));
    cc_il_ref ret = il_find(&body, 2);
    const cc_il_instruction code[] = {
        {CC_IL_LDC_I4_1, 0}, {CC_IL_LDC_I4_2, 0}, {CC_IL_LDC_I4_3, 0}};
    cc_il_ref first = cc_il_insert(&body, ret, &code[1], 1, CC_IL_TAKE_ALL);
    cc_il_insert(&body, ret, &code[2], 1, CC_IL_TAKE_ALL);
    cc_il_insert(&body, first, &code[0], 1, CC_IL_TAKE_ALL);
    assert_int_equal(cc_il_insert(&body, ret, NULL, 0, CC_IL_TAKE_ALL), ret);
    il_assert_bytes(&body, BYTES(TINY(6), 0x2b, 0, 0x17, 0x18, 0x19, 0x2a));
    cc_il_body_free(&body);
}

TEST(new_code_can_branch)
{
    cc_il_body body = il_decode(BYTES(TINY(2), 0x01, 0x2a));
    const cc_il_label targets[] = {
        cc_il_label_at(&body, il_find(&body, 1), CC_IL_ROLE_TARGET),
        cc_il_label_at(&body, il_find(&body, 0), CC_IL_ROLE_TARGET),
    };
    const cc_il_instruction code[] = {
        {CC_IL_LDC_I4, UINT32_MAX},
        {CC_IL_SWITCH, cc_il_add_cases(&body, targets, 2)},
        {CC_IL_BR_S, targets[0]},
    };
    cc_il_insert(&body, cc_il_first(&body), code, CC_LENGTH(code), CC_IL_TAKE_NOTHING);
    il_assert_listing(&body, ".header tiny size=22 maxstack=8\n"
                             "IL_0000: ldc.i4 -1\n"
                             "IL_0005: switch (IL_0015, IL_0014)\n"
                             "IL_0012: br.s IL_0015\n"
                             "IL_0014: break\n"
                             "IL_0015: ret");
    cc_il_body_free(&body);
}

/* Visiting every branch at each insertion would not finish. */
TEST(many_insertions_redirect_many_branches)
{
    enum {
        COUNT = 200000
    };
    cc_il_body body = il_decode(BYTES(TINY(1), 0x2a));
    cc_il_ref target = cc_il_first(&body);
    for (size_t i = 0; i < COUNT; i++)
        il_aim(&body, il_append(&body, CC_IL_BR, 0), target);
    for (size_t i = 0; i < COUNT; i++)
        target = cc_il_insert(&body, target, &(cc_il_instruction){CC_IL_NOP, 0}, 1, CC_IL_TAKE_ALL);

    cc_buffer bytes = il_encode(&body);
    const uint8_t last[] = {0x38, U32(-(6 * COUNT + 1))};
    assert_int_equal(bytes.size, 12 + 6 * COUNT + 1);
    assert_memory_equal(bytes.data + bytes.size - sizeof last, last, sizeof last);
    cc_buffer_free(&bytes);
    cc_il_body_free(&body);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_flag_moves_only_its_own_references),
        cmocka_unit_test(appended_code_can_join_the_last_block_or_stay_out),
        cmocka_unit_test(a_reference_that_moved_belongs_to_the_new_code),
        cmocka_unit_test(new_code_can_branch),
        cmocka_unit_test(many_insertions_redirect_many_branches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
