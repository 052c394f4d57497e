/* What the verifier says of a body: each defect, and the legal code nearest to it. */
#include <string.h>

#include "il/listing.h"
#include "il/repeat.h"
#include "il_verdicts.h"

static void body(const char *expected, uint32_t method, const uint8_t *bytes, size_t size)
{
    cc_il_report report = il_report_on(method, bytes, size);
    il_assert_report(&report, expected);
}

static void guarded(const char *expected, uint32_t method, const uint8_t *code, size_t size,
                    const uint32_t *clauses, size_t clauses_size)
{
    cc_buffer all = il_assemble(TWO_LOCALS, code, size, clauses, clauses_size);
    body(expected, method, il_bytes(&all), all.size);
    cc_buffer_free(&all);
}

#define CODE_OF(method, expected, ...) guarded(expected, method, BYTES(__VA_ARGS__), NULL, 0)
#define CODE(expected, ...) CODE_OF(M_VOID, expected, __VA_ARGS__)

TEST(headers_and_sizes)
{
    body("", M_VOID, BYTES(TINY(1), OP(RET)));
    body("header", M_VOID, BYTES(0x00, OP(RET)));
    body("header", M_VOID, BYTES(0x03, 0x30, 8, 0));
    body("size", M_VOID, BYTES(TINY(0)));
    body("size", M_VOID, BYTES(TINY(2), OP(RET)));
    body("size", M_VOID, BYTES(FAT(SECTIONS, 8, 1, 0), OP(RET)));
    body("size@1", M_VOID, BYTES(TINY(3), OP(NOP), OP(LDC_I4), 1));
    body("token", M_VOID, BYTES(FAT(0, 8, 1, 0x11000000), OP(RET)));
    body("signature", M_VOID, BYTES(FAT(0, 8, 1, CALL_SITE), OP(RET)));
}

TEST(calls_take_their_effect_from_signatures)
{
    CODE("", OP(LDARG_0), OP(DUP), OP(CALL), U32(M_SUM), OP(CALL), U32(M_VOID), OP(RET));
    CODE("stack-underflow@1", OP(LDARG_0), OP(CALL), U32(M_SUM), OP(RET));
    CODE("stack-underflow@0", OP(CALLVIRT), U32(M_INSTANCE), OP(RET));
    CODE("", OP(NEWOBJ), U32(M_INSTANCE), OP(POP), OP(RET));
    CODE("", OP(LDARG_0), OP(CALL), U32(S_GENERIC), OP(POP), OP(RET));
    CODE("stack-at-return@6", OP(LDARG_0), OP(CALL), U32(S_GENERIC), OP(RET));
    CODE("", OP(LDARG_0), OP(DUP), OP(CALL), U32(R_VARARG), OP(RET));
    CODE("", OP(LDARG_0), OP(DUP), OP(CALLI), U32(CALL_SITE), OP(POP), OP(RET));
    CODE("stack-underflow@1", OP(LDARG_0), OP(CALLI), U32(CALL_SITE), OP(RET));
    CODE("stack-at-return@1", OP(LDARG_0), OP(JMP), U32(M_VOID));
    CODE_OF(M_SUM, "stack-at-return@0", OP(RET));
}

TEST(what_is_unknown_is_not_checked)
{
    cc_il_report report = {0};
    cc_il_verify(BYTES(TINY(9), OP(LDARG_3), OP(CALL), U32(0x0a001234), OP(POP), OP(POP), OP(RET)),
                 M_VOID, NULL, &report);
    assert_false(report.checked & CC_IL_BIT(CC_IL_DEFECT_ARGUMENT_INDEX));
    il_assert_report(&report, "");
    CODE("", OP(LDARG_0), OP(BOX), U32(T_UNRESOLVED), OP(POP), OP(RET));
}

TEST(unverifiable_code_passes)
{
    CODE("", OP(LDNULL), OP(LDARG_0), OP(ADD), OP(LDIND_I), OP(STLOC_1), OP(RET));
    /* A loop entered from below with a value on the stack, against ECMA-335 III.1.7.5. */
    CODE("", OP(BR_S), 2, OP(POP), OP(RET), OP(LDARG_0), OP(BR_S), (uint8_t)-5);
    CODE("", OP(LDARG_0), END);
    CODE("", OP(LDARG_0), OP(LEAVE_S), 0, OP(RET));
}

TEST(dead_code_is_judged_as_the_jit_does)
{
    CODE("~token@1", OP(RET), OP(CALL), U32(0x0a001234), OP(RET));
    CODE("~stack-underflow@1", OP(RET), OP(POP), OP(RET));
    CODE("~local-index@1", OP(RET), OP(LDLOC_2), END);
    CODE("local-index@1", OP(RET), OP(LDLOCA_S), 2, END);
    CODE("~opcode@1", OP(RET), 0xa6, OP(RET));
    CODE("opcode@1", OP(RET), 0xff, OP(RET));
    CODE("branch-target@1", OP(RET), OP(BR_S), 9);
    CODE("fall-off-end@1", OP(RET), OP(NOP));
}

TEST(tokens_fit_their_instructions)
{
    CODE("token@0", OP(LDSTR), U32(M_VOID), END);
    CODE("token@0", OP(CALL), U32(R_FIELD), OP(RET));
    CODE("token@0", OP(LDSFLD), U32(R_VARARG), END);
    CODE("token@1", OP(LDARG_0), OP(CALL), U32(M_GENERIC), END);
    CODE("token@1", OP(LDARG_0), OP(CALLVIRT), U32(M_VOID), OP(RET));
    CODE("token@1", OP(LDNULL), OP(ISINST), U32(T_LIST), END);
    CODE("", OP(LDTOKEN), U32(T_LIST), OP(LDTOKEN), U32(M_GENERIC), END);
    CODE("signature@1", OP(LDARG_0), OP(CALL), U32(S_TOO_MANY), END);
    CODE("signature@0", OP(LDTOKEN), U32(SPEC_VARIABLE), END);
    CODE_OF(M_INSTANCE, "", OP(LDARG_0), END);
    CODE_OF(M_INSTANCE, "argument-index@0", OP(LDARG_1), OP(RET));
}

#define BOXED OP(LDLOC_1), OP(LDOBJ), U32(T_REF_STRUCT), OP(BOX), U32(T_REF_STRUCT)

TEST(byref_like_values_stay_off_the_heap)
{
    CODE("byref-like-boxed@6", BOXED, END);
    CODE("byref-like-boxed@1", OP(LDLOC_1), OP(BOX), U32(SPEC_BYREF), END);
    CODE("byref-like-boxed@1", OP(LDARG_0), OP(NEWARR), U32(T_REF_STRUCT), END);
    CODE("", BOXED, OP(BRTRUE_S), 0, OP(RET));
    CODE_OF(M_GENERIC, "?byref-like-boxed@1", OP(LDARG_0), OP(BOX), U32(SPEC_VARIABLE), END);
    CODE_OF(M_GENERIC, "?byref-like-argument@0", OP(LDTOKEN), U32(SPEC_LIST_OF_VARIABLE), END);
}

TEST(only_the_boxes_that_the_jit_folds_may_hold_a_ref_struct)
{
    CODE("", BOXED, OP(UNBOX_ANY), U32(T_REF_STRUCT), OP(POP), OP(RET));
    CODE("", BOXED, OP(UNBOX_ANY), U32(T_UNRESOLVED), OP(POP), OP(RET));
    CODE("", BOXED, OP(ISINST), U32(T_STRUCT), OP(BRFALSE_S), 0, OP(RET));
    CODE("", BOXED, OP(ISINST), U32(T_REF_STRUCT), OP(UNBOX_ANY), U32(T_REF_STRUCT), END);

    const char *rejected = "byref-like-boxed@6";
    CODE(rejected, BOXED, OP(LDNULL), OP(POP), END);
    /* The JIT folds only within a basic block. */
    CODE(rejected, BOXED, OP(BRTRUE_S), 3, OP(LDNULL), OP(BR_S), (uint8_t)-5, OP(RET));
    CODE("byref-like-boxed@7", OP(LDLOC_1), LONG(CONSTRAINED), U32(T_REF_STRUCT), OP(CALLVIRT),
         U32(M_INSTANCE), END);
    CODE("", OP(LDLOC_1), LONG(CONSTRAINED), U32(T_STRUCT), OP(CALLVIRT), U32(M_INSTANCE), END);
    CODE(rejected, BOXED, OP(LDNULL), LONG(CGT_UN), OP(POP), OP(RET));
    CODE(rejected, BOXED, OP(UNBOX_ANY), U32(SPEC_CELL), OP(POP), OP(RET));
    CODE(rejected, BOXED, OP(UNBOX_ANY), U32(T_STRUCT), OP(POP), OP(RET));
    CODE(rejected, BOXED, OP(ISINST), U32(T_REF_STRUCT), END);
    CODE(rejected, BOXED, OP(ISINST), U32(T_REF_STRUCT), OP(LDNULL), LONG(CGT_UN), END);
    CODE(rejected, BOXED, OP(ISINST), U32(T_STRUCT), OP(UNBOX_ANY), U32(T_REF_STRUCT), END);
    CODE(rejected, BOXED, OP(ISINST), U32(T_REF_STRUCT), OP(UNBOX_ANY), U32(T_STRUCT), END);
}

TEST(prefixes_keep_to_their_instructions)
{
    CODE("", OP(LDARG_0), LONG(TAIL), OP(CALL), U32(M_VOID), OP(RET));
    CODE("tail-call@2", LONG(TAIL), OP(RET));
    CODE("branch-target@1", OP(LDARG_0), OP(BR_S), 2, LONG(TAIL), OP(CALL), U32(M_VOID), OP(RET));
    CODE("", LONG(CONSTRAINED), U32(T_STRUCT), OP(CALL), U32(M_ABSTRACT), OP(RET));
    CODE("constrained@6", LONG(CONSTRAINED), U32(T_STRUCT), OP(RET));
    CODE("", OP(LDLOC_1), LONG(VOLATILE), LONG(UNALIGNED), 2, OP(LDIND_I4), END);
    CODE("prefix@1", OP(LDLOC_1), LONG(UNALIGNED), 3, OP(LDIND_I4), END);
    CODE("prefix@3", LONG(UNALIGNED), 1, OP(LDSFLD), U32(R_FIELD), END);
    CODE("prefix@0", LONG(NO), 1, OP(RET));
}

TEST(handlers_are_entered_and_left_by_the_rules)
{
#define CAUGHT(...) BYTES(OP(NOP), OP(LEAVE_S), 3, OP(POP), __VA_ARGS__, OP(RET))
    guarded("", M_VOID, CAUGHT(OP(LEAVE_S), 0), CLAUSES(CATCH(0, 3, 3, 6)));
    guarded("", M_VOID, CAUGHT(OP(LEAVE_S), (uint8_t)-5), CLAUSES(CATCH(0, 3, 3, 6)));
    guarded("", M_VOID, CAUGHT(LONG(RETHROW)), CLAUSES(CATCH(0, 3, 3, 6)));
    guarded("clause-exit@4", M_VOID, CAUGHT(OP(BR_S), 0), CLAUSES(CATCH(0, 3, 3, 6)));
    guarded("clause-exit@5", M_VOID, CAUGHT(OP(NOP), OP(NOP)), CLAUSES(CATCH(0, 3, 3, 6)));
    guarded("clause-exit@4 stack-underflow@3", M_VOID, CAUGHT(OP(LEAVE_S), 0),
            CLAUSES(FINALLY(0, 3, 3, 6)));
    guarded("clause-nesting@3", M_VOID, CAUGHT(OP(LEAVE_S), 0),
            CLAUSES(CATCH(0, 3, 3, 6), CATCH(0, 3, 3, 6)));
    guarded("clause-nesting@3", M_VOID, CAUGHT(OP(LEAVE_S), 0), CLAUSES(CATCH(0, 6, 3, 6)));
    guarded("?clause-bounds ?clause-exit@4 stack-underflow@3", M_VOID, CAUGHT(LONG(RETHROW)),
            CLAUSES(0x10 | FINALLY(0, 3, 3, 6)));
    guarded("clause-bounds@3", M_VOID, CAUGHT(OP(LEAVE_S), 0), CLAUSES(CATCH(0, 3, 3, 8)));

#define FILTERED(...) BYTES(OP(LEAVE_S), 6, __VA_ARGS__, OP(POP), OP(LEAVE_S), 0, OP(RET))
    guarded("", M_VOID, FILTERED(OP(CONV_I4), LONG(ENDFILTER)), CLAUSES(FILTER(0, 2, 2, 5, 8)));
    guarded("stack-at-return@3", M_VOID, FILTERED(OP(DUP), LONG(ENDFILTER)),
            CLAUSES(FILTER(0, 2, 2, 5, 8)));
    guarded("clause-exit@4", M_VOID, FILTERED(OP(NOP), OP(NOP), OP(THROW)),
            CLAUSES(FILTER(0, 2, 2, 5, 8)));
}

TEST(a_clause_in_a_handler_may_come_late)
{
    const uint8_t code[] = {OP(LEAVE_S),    4,      OP(LEAVE_S), 1, OP(ENDFINALLY),
                            OP(ENDFINALLY), OP(RET)};
    guarded("", M_VOID, code, sizeof code, CLAUSES(FINALLY(2, 4, 4, 5), FINALLY(0, 2, 2, 6)));
    guarded("?clause-order@2", M_VOID, code, sizeof code,
            CLAUSES(FINALLY(0, 2, 2, 6), FINALLY(2, 4, 4, 5)));
}

static void assert_advice(const char *part, const uint8_t *code, size_t size,
                          const uint32_t *clauses, size_t clauses_size)
{
    cc_buffer all = il_assemble(0, code, size, clauses, clauses_size);
    cc_il_report report = il_report_on(M_VOID, il_bytes(&all), all.size);
    assert_int_equal(CC_COUNT(&report.defects, cc_il_defect), 1);
    assert_non_null(strstr(CC_ITEMS(&report.defects, cc_il_defect)->advice, part));
    cc_il_report_free(&report);
    cc_buffer_free(&all);
}

TEST(advice_fits_the_instruction_and_its_block)
{
    assert_advice("Replace the `ret`", BYTES(OP(RET), OP(ENDFINALLY)),
                  CLAUSES(FINALLY(0, 1, 1, 2)));
    assert_advice("`jmp` cannot be wrapped", BYTES(OP(JMP), U32(M_VOID), OP(ENDFINALLY)),
                  CLAUSES(FINALLY(0, 5, 5, 6)));
    assert_advice("remove `tail.`",
                  BYTES(OP(LDARG_0), LONG(TAIL), OP(CALL), U32(M_VOID), OP(RET), OP(ENDFINALLY)),
                  CLAUSES(FINALLY(0, 9, 9, 10)));
    assert_advice("only with `endfinally`", BYTES(END, OP(RET)), CLAUSES(FINALLY(0, 2, 2, 3)));
    assert_advice("with `leave`", BYTES(OP(BR_S), 1, OP(ENDFINALLY), OP(RET)),
                  CLAUSES(FINALLY(0, 2, 2, 3)));
    assert_advice("Only the runtime enters", BYTES(OP(LEAVE_S), 0, OP(ENDFINALLY)),
                  CLAUSES(FINALLY(0, 2, 2, 3)));
}

static void blob(const char *expected, cc_il_blob_kind kind, const uint8_t *bytes, size_t size)
{
    cc_il_report report = {0};
    cc_il_verify_signature(bytes, size, kind, M_GENERIC, &il_module, &report);
    il_assert_report(&report, expected);
}

TEST(signatures)
{
    blob("", CC_IL_BLOB_STANDALONE, BYTES(0x07, 2, 0x45, 0x10, 0x08, 0x0f, 0x01));
    blob("signature", CC_IL_BLOB_STANDALONE, BYTES(0x07, 1, 0x01));
    blob("signature", CC_IL_BLOB_STANDALONE, BYTES(0x07, 1, 0x10, 0x10, 0x08));
    blob("signature", CC_IL_BLOB_STANDALONE, BYTES(0x07, 0xff));
    blob("signature", CC_IL_BLOB_MEMBER, BYTES(0x07, 1, 0x08));
    blob("signature", CC_IL_BLOB_METHOD, BYTES(0x00, 1, 0x01, 0x1e, 0));
    blob("", CC_IL_BLOB_PROPERTY, BYTES(0x28, 1, 0x08, 0x0e));
    blob("token", CC_IL_BLOB_FIELD, BYTES(0x06, 0x12, 0x7c));
    blob("signature", CC_IL_BLOB_FIELD, BYTES(0x06, 0x11, CODED(T_CLASS)));
    blob("signature", CC_IL_BLOB_TYPE, BYTES(0x15, 0x12, CODED(T_LIST), 2, 0x08, 0x08));
    blob("byref-like-argument", CC_IL_BLOB_TYPE,
         BYTES(0x15, 0x12, CODED(T_LIST), 1, 0x11, CODED(T_REF_STRUCT)));
    blob("", CC_IL_BLOB_TYPE, BYTES(0x15, 0x12, CODED(T_ACTION), 1, 0x11, CODED(T_REF_STRUCT)));
    blob("byref-like-argument", CC_IL_BLOB_INSTANTIATION, BYTES(0x0a, 1, 0x10, 0x08));
    blob("byref-like-argument", CC_IL_BLOB_TYPE, BYTES(0x1d, 0x11, CODED(T_REF_STRUCT)));
}

static void rewritten(const char *expected, const uint8_t *before, size_t before_size,
                      const uint8_t *after, size_t after_size)
{
    cc_il_report report = {0};
    cc_il_verify_rewrite(before, before_size, after, after_size, M_VOID, &il_module, &report);
    il_assert_report(&report, expected);
}

TEST(only_new_defects_are_reported)
{
#define BAD OP(LDARG_1), OP(POP)
    rewritten("", BYTES(TINY(3), BAD, OP(RET)), BYTES(TINY(4), OP(NOP), BAD, OP(RET)));
    rewritten("argument-index@2", BYTES(TINY(3), BAD, OP(RET)), BYTES(TINY(5), BAD, BAD, OP(RET)));
    rewritten("argument-index@0", BYTES(TINY(4), OP(RET), BAD, OP(RET)),
              BYTES(TINY(3), BAD, OP(RET)));
}

TEST(a_listing_marks_the_place_in_bytes_that_do_not_decode)
{
    cc_buffer text = {0};
    cc_il_list(BYTES(TINY(7), OP(NOP), OP(NOP), OP(BR_S), 0x80, 0xa6, OP(LDC_I4), 1), 4, 1, NULL,
               &text);
    assert_string_equal(cc_buffer_text(&text), "   .header tiny size=7 maxstack=8\n"
                                               "   ...\n"
                                               "   IL_0002: br.s IL_-007c\n"
                                               "=> IL_0004: .bytes a6\n"
                                               "   IL_0005: .bytes 20 01");
    cc_buffer_free(&text);
}

static bool repeats(const uint8_t *second, size_t size)
{
    cc_il_body bodies[] = {
        il_decode(BYTES(TINY(1), OP(RET))),
        il_decode(BYTES(TINY(7), OP(LDC_I4_1), OP(CALL), U32(M_VOID), OP(RET))),
        il_decode(second, size),
    };
    bool found = cc_il_repeats_rewrite(&bodies[0], &bodies[1], &bodies[2], true);
    for (size_t i = 0; i < CC_LENGTH(bodies); i++)
        cc_il_body_free(&bodies[i]);
    return found;
}

TEST(a_second_rewrite_counts_only_if_it_repeats_the_first_on_its_output)
{
#define PROBE(constant, callee) OP(constant), OP(CALL), U32(callee)
    assert_true(
        repeats(BYTES(TINY(13), PROBE(LDC_I4_2, M_VOID), PROBE(LDC_I4_1, M_VOID), OP(RET))));
    assert_false(
        repeats(BYTES(TINY(13), PROBE(LDC_I4_2, M_VOID), PROBE(LDC_I4_3, M_VOID), OP(RET))));
    assert_false(repeats(BYTES(TINY(7), PROBE(LDC_I4_2, M_VOID), OP(RET))));
    assert_false(
        repeats(BYTES(TINY(13), PROBE(LDC_I4_1, M_SUM), PROBE(LDC_I4_1, M_VOID), OP(RET))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_and_sizes),
        cmocka_unit_test(calls_take_their_effect_from_signatures),
        cmocka_unit_test(what_is_unknown_is_not_checked),
        cmocka_unit_test(unverifiable_code_passes),
        cmocka_unit_test(dead_code_is_judged_as_the_jit_does),
        cmocka_unit_test(tokens_fit_their_instructions),
        cmocka_unit_test(byref_like_values_stay_off_the_heap),
        cmocka_unit_test(only_the_boxes_that_the_jit_folds_may_hold_a_ref_struct),
        cmocka_unit_test(prefixes_keep_to_their_instructions),
        cmocka_unit_test(handlers_are_entered_and_left_by_the_rules),
        cmocka_unit_test(a_clause_in_a_handler_may_come_late),
        cmocka_unit_test(advice_fits_the_instruction_and_its_block),
        cmocka_unit_test(signatures),
        cmocka_unit_test(only_new_defects_are_reported),
        cmocka_unit_test(a_listing_marks_the_place_in_bytes_that_do_not_decode),
        cmocka_unit_test(a_second_rewrite_counts_only_if_it_repeats_the_first_on_its_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
