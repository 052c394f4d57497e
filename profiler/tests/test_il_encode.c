/* Encoding: each form is used exactly as long as it fits, and what cannot fit is refused. */
#include "il_support.h"

#include "il/layout.h"

static void assert_bytes_at(const cc_il_body *body, size_t position, const uint8_t *expected,
                            size_t size)
{
    cc_buffer bytes = il_encode(body);
    assert_true(position + size <= bytes.size);
    assert_memory_equal(bytes.data + position, expected, size);
    cc_buffer_free(&bytes);
}

/* Frees `body`. */
static void refuse(cc_il_body *body, const char *cause)
{
    cc_buffer bytes = {0};
    cc_buffer map = {0};
    cc_il_error error;
    assert_false(cc_il_encode(body, &bytes, &map, &error));
    il_assert_error(error, cause);
    assert_int_equal(bytes.size + map.size, 0);
    cc_buffer_free(&bytes);
    cc_buffer_free(&map);
    cc_il_body_free(body);
}

/* A fat body of `count` nops; the nop at offset N has the reference N + 1. */
static cc_il_body nops(size_t count)
{
    cc_il_body body = il_empty_body();
    body.fat = true;
    il_insert_nops(&body, CC_IL_END, count, CC_IL_TAKE_NOTHING);
    return body;
}

TEST(the_header_turns_fat_at_64_bytes)
{
    for (size_t size = 55; size <= 70; size++) {
        cc_il_body body = il_decode(BYTES(TINY(1), 0x2a));
        il_insert_nops(&body, cc_il_first(&body), size - 1, CC_IL_TAKE_NOTHING);
        if (size <= 63)
            assert_bytes_at(&body, 0, BYTES(TINY(size), 0));
        else
            assert_bytes_at(&body, 0, BYTES(FAT(0, 8, size, 0), 0));
        assert_bytes_at(&body, size <= 63 ? size : size + 11, BYTES(0x2a));
        cc_il_body_free(&body);
    }
}

TEST(the_header_turns_fat_for_what_a_tiny_one_cannot_say)
{
    cc_il_body body = il_decode(BYTES(TINY(1), 0x2a));
    body.maxstack = 9;
    il_assert_bytes(&body, BYTES(FAT(0, 9, 1, 0), 0x2a));
    body.maxstack = 1;
    il_assert_listing(&body, ".header tiny size=1 maxstack=8\nIL_0000: ret");
    body.locals_token = LOCALS;
    il_assert_bytes(&body, BYTES(FAT(0, 1, 1, LOCALS), 0x2a));
    body.locals_token = 0;
    body.init_locals = true;
    il_assert_bytes(&body, BYTES(FAT(INIT_LOCALS, 1, 1, 0), 0x2a));
    cc_il_body_free(&body);
}

TEST(a_forward_branch_widens_at_128)
{
    for (size_t span = 120; span <= 135; span++) {
        cc_il_body body = il_decode(BYTES(FAT(0, 1, 3, 0), 0x2d, 0, 0x2a));
        il_insert_nops(&body, il_find(&body, 2), span, CC_IL_TAKE_NOTHING);
        if (span <= 127)
            assert_bytes_at(&body, 12, BYTES(0x2d, (uint8_t)span, 0));
        else
            assert_bytes_at(&body, 12, BYTES(0x3a, U32(span), 0));
        cc_il_body_free(&body);
    }
}

TEST(a_backward_branch_widens_at_129)
{
    for (size_t span = 120; span <= 135; span++) {
        cc_il_body body = il_decode(BYTES(FAT(0, 1, 2, 0), 0xde, 0xfe));
        il_insert_nops(&body, il_find(&body, 0), span - 2, CC_IL_TAKE_TARGETS);
        if (span <= 128)
            assert_bytes_at(&body, 12 + span - 2, BYTES(0xde, (uint8_t)-span));
        else
            assert_bytes_at(&body, 12 + span - 2, BYTES(0xdd, U32(-span - 3)));
        cc_il_body_free(&body);
    }
}

/* Branches 124 bytes apart, each near the limit of its reach and crossing the next one, so that
 * they widen strictly one after another. Laying out once for each would not finish. */
static void check_cascade(bool forward)
{
    enum {
        LINKS = 20000,
        FILLERS = 24, /* of 5 bytes, between two nops and before the branch */
        NODES = FILLERS + 3
    };
    cc_il_body body = il_empty_body();
    for (size_t link = 0; link < LINKS + 2; link++) {
        il_append(&body, CC_IL_NOP, 0);
        for (size_t i = 0; i < FILLERS; i++)
            il_append(&body, CC_IL_LDC_I4, 0);
        il_append(&body, CC_IL_NOP, 0);
        il_append(&body, link < LINKS ? CC_IL_BR_S : CC_IL_LDC_I4_S, 0);
    }
    for (cc_il_ref branch = NODES; branch <= LINKS * NODES; branch += NODES) {
        cc_il_ref behind = branch == NODES ? branch : branch - NODES - 1;
        il_aim(&body, branch, forward ? branch + NODES + 2 : behind);
    }

    cc_il_layout layout;
    cc_il_error error;
    assert_true(cc_il_lay_out(&body, &layout, &error));
    uint32_t short_size = layout.code_size;
    assert_int_equal(short_size, (LINKS + 2) * 124);
    cc_il_layout_free(&layout);

    il_aim(&body, forward ? LINKS * NODES : NODES, (LINKS + 2) * NODES);
    assert_true(cc_il_lay_out(&body, &layout, &error));
    assert_int_equal(layout.code_size, short_size + 3 * LINKS);
    cc_il_layout_free(&layout);
    cc_il_body_free(&body);
}

TEST(widening_cascades_through_forward_branches)
{
    check_cascade(true);
}

TEST(widening_cascades_through_backward_branches)
{
    check_cascade(false);
}

TEST(switch_targets_and_the_map_follow_a_widening)
{
    /* br.s 15; switch (0, 15); ret */
    cc_il_body body = il_decode(BYTES(TINY(16), 0x2b, 13, 0x45, U32(2), U32(-15), U32(0), 0x2a));
    il_insert_nops(&body, il_find(&body, 15), 200, CC_IL_TAKE_NOTHING);
    assert_bytes_at(&body, 12, BYTES(0x38, U32(213), 0x45, U32(2), U32(-18), U32(200)));

    cc_buffer bytes = {0};
    cc_buffer map = {0};
    cc_il_error error;
    assert_true(cc_il_encode(&body, &bytes, &map, &error));
    const cc_il_mapping expected[] = {{0, 0}, {2, 5}, {15, 218}};
    assert_int_equal(map.size, sizeof expected);
    assert_memory_equal(map.data, expected, sizeof expected);
    cc_buffer_free(&bytes);
    cc_buffer_free(&map);
    cc_il_body_free(&body);
}

/* In a body from nops(): try from `start` to `middle`, finally from there to the end. */
static void add_finally(cc_il_body *body, uint32_t start, uint32_t middle)
{
    cc_il_clause clause = {.kind = CC_IL_CLAUSE_FINALLY};
    clause.try_block.start = cc_il_label_at(body, start + 1, CC_IL_ROLE_BLOCK_START);
    clause.try_block.end = cc_il_label_at(body, middle + 1, CC_IL_ROLE_BLOCK_END);
    clause.handler.start = cc_il_label_at(body, middle + 1, CC_IL_ROLE_BLOCK_START);
    clause.handler.end = cc_il_label_at(body, CC_IL_END, CC_IL_ROLE_BLOCK_END);
    cc_buffer_append(&body->clauses, &clause, sizeof clause);
}

static void check_section(uint32_t start, uint32_t middle, uint32_t end, const uint8_t *expected,
                          size_t size)
{
    cc_il_body body = nops(end);
    body.fat = false;
    add_finally(&body, start, middle);
    assert_bytes_at(&body, 0, BYTES(FAT(SECTIONS, 0, end, 0)));
    assert_bytes_at(&body, 12 + (end + 3) / 4 * 4, expected, size);
    cc_il_body_free(&body);
}

TEST(a_section_is_aligned)
{
    for (uint8_t end = 2; end <= 9; end++)
        check_section(0, end - 1U, end, BYTES(SMALL_SECTION(1), U16(2), U16(0), end - 1));
}

TEST(a_section_turns_fat_for_a_long_or_distant_block)
{
    check_section(0, 255, 510, BYTES(SMALL_SECTION(1), SMALL_CLAUSE(2, 0, 255, 255, 255, 0)));
    check_section(0, 256, 257, BYTES(FAT_SECTION(1), FAT_CLAUSE(2, 0, 256, 256, 1, 0)));
    check_section(0, 1, 257, BYTES(FAT_SECTION(1), FAT_CLAUSE(2, 0, 1, 1, 256, 0)));
    check_section(65534, 65535, 65537,
                  BYTES(SMALL_SECTION(1), SMALL_CLAUSE(2, 65534, 1, 65535, 2, 0)));
    check_section(65535, 65536, 65537, BYTES(FAT_SECTION(1), FAT_CLAUSE(2, 65535, 1, 65536, 1, 0)));
}

TEST(a_section_turns_fat_at_21_clauses_and_is_refused_at_16_mib)
{
    cc_il_body body = nops(4);
    for (int i = 0; i < 20; i++)
        add_finally(&body, 0, 1);
    assert_bytes_at(&body, 16, BYTES(SMALL_SECTION(20)));
    add_finally(&body, 0, 1);
    assert_bytes_at(&body, 16, BYTES(FAT_SECTION(21)));
    for (int i = 21; 4 + 24 * i <= 0xffffff; i++)
        add_finally(&body, 0, 1);
    refuse(&body, "the body is too large for its format");
}

static void refuse_instruction(cc_il_opcode opcode, int64_t operand, const char *cause)
{
    cc_il_body body = nops(1);
    il_append(&body, opcode, operand);
    refuse(&body, cause);
}

TEST(bad_instructions_are_refused)
{
    const char *operand = "an operand does not fit its opcode at IL_0001";
    refuse_instruction(CC_IL_LDC_I4_S, 128, operand);
    refuse_instruction(CC_IL_LDC_I4, INT64_C(1) << 32, operand);
    refuse_instruction(CC_IL_LDLOC_S, 256, operand);
    refuse_instruction(CC_IL_LDARG, -1, operand);
    refuse_instruction(CC_IL_NOP, 1, operand);
    refuse_instruction(CC_IL_SWITCH, 0, operand);
    refuse_instruction((cc_il_opcode)0x24, 0, "unknown opcode at IL_0001");
    refuse_instruction(CC_IL_BR_S, 0, "a branch goes outside the code at IL_0001");
    refuse_instruction(CC_IL_BR, 1, "a branch goes outside the code at IL_0001");
}

TEST(bad_bodies_are_refused)
{
    cc_il_body body = nops(0);
    refuse(&body, "the body has no instructions");

    body = nops(1);
    body.maxstack = 65536;
    refuse(&body, "maxstack exceeds 65535");

    body = nops(1);
    body.labels.failed = true;
    refuse(&body, "out of memory");

    body = nops(1);
    cc_il_label end = cc_il_label_at(&body, CC_IL_END, CC_IL_ROLE_TARGET);
    il_append(&body, CC_IL_SWITCH, cc_il_add_cases(&body, &end, 1));
    refuse(&body, "a branch goes outside the code at IL_0001");
}

TEST(bad_clauses_are_refused)
{
    cc_il_body body = nops(3);
    add_finally(&body, 1, 1);
    refuse(&body, "an exception clause has an empty block at IL_0001");

    body = nops(3);
    add_finally(&body, 1, 2);
    CC_ITEMS(&body.clauses, cc_il_clause)->kind = CC_IL_CLAUSE_FILTER;
    refuse(&body, "an exception clause reaches outside the code at IL_0003");

    body = nops(3);
    add_finally(&body, 1, 2);
    CC_ITEMS(&body.clauses, cc_il_clause)->kind = (cc_il_clause_kind)3;
    refuse(&body, "unknown kind of exception clause at IL_0001");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_turns_fat_at_64_bytes),
        cmocka_unit_test(the_header_turns_fat_for_what_a_tiny_one_cannot_say),
        cmocka_unit_test(a_forward_branch_widens_at_128),
        cmocka_unit_test(a_backward_branch_widens_at_129),
        cmocka_unit_test(widening_cascades_through_forward_branches),
        cmocka_unit_test(widening_cascades_through_backward_branches),
        cmocka_unit_test(switch_targets_and_the_map_follow_a_widening),
        cmocka_unit_test(a_section_is_aligned),
        cmocka_unit_test(a_section_turns_fat_for_a_long_or_distant_block),
        cmocka_unit_test(a_section_turns_fat_at_21_clauses_and_is_refused_at_16_mib),
        cmocka_unit_test(bad_instructions_are_refused),
        cmocka_unit_test(bad_bodies_are_refused),
        cmocka_unit_test(bad_clauses_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
