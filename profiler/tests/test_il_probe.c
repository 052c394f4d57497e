/* Where entry and exit probes go. Most tests use `nop` on entry and `break` on exit. */
#include "il_support.h"

#include "il/probe.h"

static const cc_il_instruction marks[] = {{CC_IL_NOP, 0}, {CC_IL_BREAK, 0}};
static const cc_il_probe entry_mark = {&marks[0], 1, 0};
static const cc_il_probe exit_mark = {&marks[1], 1, 0};
static const cc_il_probe none = {0};

static void check_with(const cc_il_probe *enter, const cc_il_probe *leave, const char *listing,
                       const uint8_t *bytes, size_t size)
{
    cc_il_body body = il_decode(bytes, size);
    cc_il_error error;
    assert_true(cc_il_add_probes(&body, enter, leave, &error));
    il_assert_listing(&body, listing);
    cc_il_body_free(&body);
}

static void check(const char *listing, const uint8_t *bytes, size_t size)
{
    check_with(&entry_mark, &exit_mark, listing, bytes, size);
}

TEST(a_native_call_raises_maxstack)
{
    const cc_il_instruction code[] = {
        {CC_IL_LDC_I4, 7},
        {CC_IL_LDC_I8, 0x100000000},
        {CC_IL_CONV_I, 0},
        {CC_IL_CALLI, PROBE_SIGNATURE},
    };
    const cc_il_probe call = {code, CC_LENGTH(code), 2};
    check_with(&entry_mark, &call,
               ".header fat size=23 maxstack=10\n"
               "IL_0000: nop\n"
               "IL_0001: ldarg.0\n"
               "IL_0002: ldc.i4 7\n"
               "IL_0007: ldc.i8 4294967296\n"
               "IL_0010: conv.i\n"
               "IL_0011: calli void(int32)\n"
               "IL_0016: ret",
               BYTES(TINY(2), 0x02, 0x2a));
}

TEST(a_loop_to_the_start_skips_the_entry_probe)
{
    check(".header tiny size=3 maxstack=8\nIL_0000: nop\nIL_0001: br.s IL_0001",
          BYTES(TINY(2), 0x2b, 0xfe));
}

TEST(a_first_ret_that_is_a_target_gets_only_the_exit_probe)
{
    check(".header tiny size=5 maxstack=8\n"
          "IL_0000: nop\n"
          "IL_0001: break\n"
          "IL_0002: ret\n"
          "IL_0003: br.s IL_0001",
          BYTES(TINY(3), 0x2a, 0x2b, 0xfd));
}

TEST(branches_and_switches_to_a_ret_reach_its_probe)
{
    check(".header tiny size=20 maxstack=8\n"
          "IL_0000: nop\n"
          "IL_0001: brtrue.s IL_0012\n"
          "IL_0003: switch (IL_0010, IL_0012)\n"
          "IL_0010: break\n"
          "IL_0011: ret\n"
          "IL_0012: break\n"
          "IL_0013: ret",
          BYTES(TINY(17), 0x2d, 14, 0x45, U32(2), U32(0), U32(1), 0x2a, 0x2a));
}

TEST(a_try_at_the_start_and_a_handler_before_ret_cover_no_probe)
{
    check(".header fat size=6 maxstack=0\n"
          "IL_0000: nop\n"
          "IL_0001: leave.s IL_0004\n"
          "IL_0003: endfinally\n"
          "IL_0004: break\n"
          "IL_0005: ret\n"
          ".try IL_0001 to IL_0003 finally handler IL_0003 to IL_0004",
          BYTES(FAT(SECTIONS, 0, 4, 0), 0xde, 1, 0xdc, 0x2a, SMALL_SECTION(1),
                SMALL_CLAUSE(2, 0, 2, 2, 1, 0)));
}

TEST(a_try_before_ret_covers_no_probe)
{
    check(".header fat size=8 maxstack=0\n"
          "IL_0000: nop\n"
          "IL_0001: br.s IL_0004\n"
          "IL_0003: endfinally\n"
          "IL_0004: leave.s IL_0006\n"
          "IL_0006: break\n"
          "IL_0007: ret\n"
          ".try IL_0004 to IL_0006 fault handler IL_0003 to IL_0004",
          BYTES(FAT(SECTIONS, 0, 6, 0), 0x2b, 1, 0xdc, 0xde, 0, 0x2a, 0, 0, SMALL_SECTION(1),
                SMALL_CLAUSE(4, 3, 2, 2, 1, 0)));
}

TEST(a_tail_call_is_probed_before_all_its_prefixes)
{
    check(".header tiny size=18 maxstack=8\n"
          "IL_0000: nop\n"
          "IL_0001: br.s IL_0003\n"
          "IL_0003: break\n"
          "IL_0004: constrained. Pair\n"
          "IL_000a: tail.\n"
          "IL_000c: callvirt App.Work\n"
          "IL_0011: ret",
          BYTES(TINY(16), 0x2b, 0, 0xfe, 0x16, U32(PAIR), 0xfe, 0x14, 0x6f, U32(WORK), 0x2a));
    check(".header tiny size=16 maxstack=8\n"
          "IL_0000: nop\n"
          "IL_0001: break\n"
          "IL_0002: tail.\n"
          "IL_0004: constrained. Pair\n"
          "IL_000a: callvirt App.Work\n"
          "IL_000f: ret",
          BYTES(TINY(14), 0xfe, 0x14, 0xfe, 0x16, U32(PAIR), 0x6f, U32(WORK), 0x2a));
}

TEST(another_prefix_makes_no_tail_call)
{
    check(".header tiny size=14 maxstack=8\n"
          "IL_0000: nop\n"
          "IL_0001: constrained. Pair\n"
          "IL_0007: callvirt App.Work\n"
          "IL_000c: break\n"
          "IL_000d: ret",
          BYTES(TINY(12), 0xfe, 0x16, U32(PAIR), 0x6f, U32(WORK), 0x2a));
}

#define SHARED_RET BYTES(TINY(10), 0x2d, 7, 0xfe, 0x14, 0x28, U32(WORK), 0x2a)

TEST(a_ret_shared_by_a_tail_call_and_a_branch_is_split)
{
    check(".header tiny size=14 maxstack=8\n"
          "IL_0000: nop\n"
          "IL_0001: brtrue.s IL_000c\n"
          "IL_0003: break\n"
          "IL_0004: tail.\n"
          "IL_0006: call App.Work\n"
          "IL_000b: ret\n"
          "IL_000c: break\n"
          "IL_000d: ret",
          SHARED_RET);
}

TEST(empty_probes_change_nothing)
{
    cc_il_body body = il_decode(SHARED_RET);
    cc_il_error error;
    assert_true(cc_il_add_probes(&body, &none, &none, &error));
    il_assert_bytes(&body, SHARED_RET);
    cc_il_body_free(&body);
}

TEST(a_jmp_is_probed_and_a_throw_is_not)
{
    check(".header tiny size=10 maxstack=8\n"
          "IL_0000: nop\n"
          "IL_0001: brtrue.s IL_0004\n"
          "IL_0003: throw\n"
          "IL_0004: break\n"
          "IL_0005: jmp App.Work",
          BYTES(TINY(8), 0x2d, 1, 0x7a, 0x27, U32(WORK)));
}

TEST(maxstack_may_reach_its_limit_but_not_pass_it)
{
    cc_il_body body = il_decode(BYTES(FAT(0, 65533, 1, 0), 0x2a));
    cc_il_error error;

    assert_true(cc_il_add_probes(&body, &(cc_il_probe){marks, 1, 2}, &exit_mark, &error));
    il_assert_bytes(&body, BYTES(FAT(0, 65535, 3, 0), 0x00, 0x01, 0x2a));

    assert_true(cc_il_add_probes(&body, &(cc_il_probe){marks, 1, 3}, &exit_mark, &error));
    assert_int_equal(body.maxstack, 4 + 3);

    body.maxstack = 65533;
    il_insert_nops(&body, cc_il_first(&body), 65533, CC_IL_TAKE_NOTHING);
    assert_false(cc_il_add_probes(&body, &(cc_il_probe){marks, 1, 3}, &exit_mark, &error));
    il_assert_error(error, "maxstack exceeds 65535");
    cc_il_body_free(&body);
}

TEST(a_probe_must_be_straight_line_code)
{
    const cc_il_instruction bad[][2] = {
        {{CC_IL_RET, 0}},
        {{CC_IL_BR_S, 1}},
        {{CC_IL_TAIL, 0}, {CC_IL_CALL, WORK}},
        {{CC_IL_NOP, 0}, {CC_IL_VOLATILE, 0}},
        {{(cc_il_opcode)0x24, 0}},
    };
    cc_il_body body = il_decode(BYTES(TINY(1), 0x2a));
    for (size_t i = 0; i < CC_LENGTH(bad); i++) {
        const cc_il_probe probe = {bad[i], 2, 1};
        cc_il_error error;
        assert_false(cc_il_add_probes(&body, &probe, &exit_mark, &error));
        assert_false(cc_il_add_probes(&body, &entry_mark, &probe, &error));
        il_assert_error(error, "a probe is not straight-line code");
    }
    il_assert_bytes(&body, BYTES(TINY(1), 0x2a));
    cc_il_body_free(&body);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_native_call_raises_maxstack),
        cmocka_unit_test(a_loop_to_the_start_skips_the_entry_probe),
        cmocka_unit_test(a_first_ret_that_is_a_target_gets_only_the_exit_probe),
        cmocka_unit_test(branches_and_switches_to_a_ret_reach_its_probe),
        cmocka_unit_test(a_try_at_the_start_and_a_handler_before_ret_cover_no_probe),
        cmocka_unit_test(a_try_before_ret_covers_no_probe),
        cmocka_unit_test(a_tail_call_is_probed_before_all_its_prefixes),
        cmocka_unit_test(another_prefix_makes_no_tail_call),
        cmocka_unit_test(a_ret_shared_by_a_tail_call_and_a_branch_is_split),
        cmocka_unit_test(empty_probes_change_nothing),
        cmocka_unit_test(a_jmp_is_probed_and_a_throw_is_not),
        cmocka_unit_test(maxstack_may_reach_its_limit_but_not_pass_it),
        cmocka_unit_test(a_probe_must_be_straight_line_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
