/* The opcode table agrees with itself. */
#include "il_support.h"

#include <string.h>

TEST(there_are_219_opcodes)
{
    size_t count = 0;
    for (uint32_t encoding = 0; encoding <= 0x1ffff; encoding++)
        count += cc_il_describe(encoding) != NULL;
    assert_int_equal(count, 219);
}

TEST(a_short_branch_matches_its_long_form)
{
    for (uint32_t encoding = 0; encoding <= 0xffff; encoding++) {
        const cc_il_opcode_info *info = cc_il_describe(encoding);
        const cc_il_opcode_info *wide = cc_il_describe(cc_il_long_form((cc_il_opcode)encoding));
        if (!info || info->operand != CC_IL_OPERAND_BRANCH8) {
            assert_ptr_equal(wide, info);
            continue;
        }
        assert_int_equal(wide->operand, CC_IL_OPERAND_BRANCH32);
        assert_memory_equal(info->name, wide->name, strlen(wide->name));
        assert_string_equal(info->name + strlen(wide->name), ".s");
        assert_int_equal(wide->pops, info->pops);
        assert_int_equal(wide->flow, info->flow);
    }
}

TEST(flow_matches_name_operand_and_stack_effect)
{
    for (uint32_t encoding = 0; encoding <= 0xffff; encoding++) {
        const cc_il_opcode_info *info = cc_il_describe(encoding);
        if (!info)
            continue;
        cc_il_flow flow = info->flow;
        assert_int_equal(flow == CC_IL_FLOW_PREFIX, info->name[strlen(info->name) - 1] == '.');
        assert_int_equal(flow == CC_IL_FLOW_CALL || flow == CC_IL_FLOW_RETURN,
                         info->pops == CC_IL_VARIES);
        assert_int_equal(flow == CC_IL_FLOW_BRANCH || flow == CC_IL_FLOW_CONDITIONAL ||
                             flow == CC_IL_FLOW_LEAVE,
                         cc_il_is_branch(info->operand) || info->operand == CC_IL_OPERAND_SWITCH);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(there_are_219_opcodes),
        cmocka_unit_test(a_short_branch_matches_its_long_form),
        cmocka_unit_test(flow_matches_name_operand_and_stack_effect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
