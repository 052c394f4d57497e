/* The types on the stack: each misfit that does harm, and the unverifiable code that does none. */
#include <string.h>

#include "il_verdicts.h"

#define GET(local) OP(LDLOC_S), L_##local
#define AT(local) OP(LDLOCA_S), L_##local
#define PUT(local) OP(STLOC_S), L_##local
#define WITH(opcode, token) OP(opcode), U32(token)

static cc_il_report report_on(uint32_t method, const uint8_t *code, size_t size)
{
    cc_buffer all = il_assemble(MANY_LOCALS, code, size, NULL, 0);
    cc_il_report report = il_report_on(method, il_bytes(&all), all.size);
    cc_buffer_free(&all);
    return report;
}

static void code_of(uint32_t method, const char *expected, const uint8_t *code, size_t size)
{
    cc_il_report report = report_on(method, code, size);
    il_assert_report(&report, expected);
}

#define CODE_OF(method, expected, ...) code_of(method, expected, BYTES(__VA_ARGS__, END))
#define CODE(expected, ...) CODE_OF(M_VOID, expected, __VA_ARGS__)

/* A row for each local that is loaded, and a column for each that it is stored in: `o` for
 * not-an-object, `x` for stack-type, and `?` for a warning. */
TEST(every_local_stored_in_every_other)
{
    static const char *const verdicts[L_COUNT] = {
        [L_INT32] = "...xxoxxxx..??x",          [L_INT64] = "x..xxo.??xx.xxx",
        [L_NINT] = "...xxo.??x..xxx",           [L_FLOAT32] = "xxx..oxxxxx.xxx",
        [L_FLOAT64] = "xxx..oxxxxx.xxx",        [L_OBJECT] = "xx?xx.xxx?xxxx?",
        [L_POINTER] = "x..xxo.xxxxxxxx",        [L_STRUCT] = "xxxxxox..xx.xxx",
        [L_TWIN] = "xxxxxox..xx.xxx",           [L_HOLDER] = "xxxxxoxxx.x.xx.",
        [L_ENUM] = "...xxoxxxx..??x",           [L_UNRESOLVED] = ".....ox........",
        [L_CELL_OF_INT32] = "xxxxxoxxxxx...x",  [L_CELL_OF_ENUM] = "xxxxxoxxxxx...x",
        [L_CELL_OF_OBJECT] = "xxxxxoxxx.x.xx.",
    };
    for (unsigned from = 0; from < L_COUNT; from++) {
        char row[L_COUNT + 1] = "";
        for (unsigned to = 0; to < L_COUNT; to++) {
            cc_il_report report =
                report_on(M_VOID, BYTES(OP(LDLOC_S), (uint8_t)from, OP(STLOC_S), (uint8_t)to, END));
            const cc_il_defect *defect = CC_ITEMS(&report.defects, cc_il_defect);
            row[to] = (char)(!defect                                      ? '.'
                             : defect->tolerated                          ? '?'
                             : defect->kind == CC_IL_DEFECT_NOT_AN_OBJECT ? 'o'
                                                                          : 'x');
            cc_il_report_free(&report);
        }
        assert_string_equal(row, verdicts[from]);
    }
}

TEST(this_is_an_object_only_in_a_class)
{
    CODE_OF(M_INSTANCE, "", OP(LDARG_0), PUT(OBJECT));
    CODE_OF(M_OF_STRUCT, "not-an-object@1", OP(LDARG_0), PUT(OBJECT));
    CODE_OF(M_OF_CELL, "not-an-object@1", OP(LDARG_0), WITH(CALL, M_SINK));
    CODE_OF(M_OF_STRUCT, "", OP(LDARG_0), WITH(LDOBJ, T_STRUCT), WITH(BOX, T_STRUCT), OP(RET));
    CODE_OF(M_OF_STRUCT, "stack-type@1", OP(LDARG_0), WITH(BOX, T_STRUCT));
    CODE_OF(M_OF_STRUCT, "stack-type@1", OP(LDARG_0), OP(LDIND_REF));
    CODE_OF(M_INSTANCE, "stack-type@1", OP(LDARG_0), WITH(LDOBJ, T_CLASS));
}

TEST(a_finding_names_both_types_and_the_source)
{
    cc_il_report report =
        report_on(M_OF_CELL, BYTES(OP(LDARG_0), OP(NOP), WITH(CALL, M_SINK), END));
    const cc_il_defect *defect = CC_ITEMS(&report.defects, cc_il_defect);
    assert_string_equal(defect->message,
                        "IL_0002: call takes an object as parameter 1, and gets the "
                        "managed pointer 0x0200000a<!0>& from ldarg.0 at IL_0000");
    assert_non_null(strstr(defect->advice, "In a method of a struct"));
    cc_il_report_free(&report);
}

TEST(a_zero_is_null_except_as_an_argument)
{
    CODE("", OP(LDC_I4_0), PUT(OBJECT), OP(LDC_I4_0), OP(CONV_U), PUT(POINTER));
    CODE("", OP(LDNULL), PUT(POINTER), OP(LDNULL), PUT(INT32), OP(LDC_I4_0), PUT(FLOAT64));
    CODE("not-an-object@1", OP(LDC_I4_1), PUT(OBJECT));
    CODE("not-an-object@1", OP(LDC_I4_0), WITH(CALL, M_SINK));
    CODE("stack-type@1", OP(LDNULL), WITH(CALL, M_VOID));
    CODE("?stack-type@1", OP(LDNULL), PUT(STRUCT));
    CODE("", OP(LDC_I8), U32(7), U32(0), WITH(CALL, M_VOID));
    CODE("stack-type@9", OP(LDC_I8), U32(7), U32(1), WITH(CALL, M_VOID));
}

TEST(generic_parameters_and_their_arguments)
{
    CODE_OF(M_GENERIC, "not-an-object@1", OP(LDARG_0), PUT(OBJECT));
    CODE_OF(M_FOR_CLASS, "", OP(LDARG_0), OP(RET));
    CODE_OF(M_GENERIC, "stack-type@2", GET(OBJECT), OP(RET));
    CODE_OF(M_GENERIC, "", GET(OBJECT), WITH(UNBOX_ANY, SPEC_VARIABLE), OP(RET));
    CODE_OF(M_GENERIC, "?stack-type@1", OP(LDARG_0), PUT(INT32));
    CODE_OF(M_GENERIC, "stack-type@2", OP(LDARGA_S), 0, OP(LDIND_REF));
    CODE("", OP(LDARG_0), WITH(CALL, S_GENERIC), PUT(INT32));
    CODE("stack-type@2", GET(OBJECT), WITH(CALL, S_GENERIC));
    CODE("not-an-object@6", OP(LDARG_0), WITH(CALL, S_GENERIC), PUT(OBJECT));
    CODE("", AT(CELL_OF_INT32), GET(ENUM), WITH(CALL, R_CELL_METHOD), PUT(OBJECT));
    CODE("stack-type@4", AT(CELL_OF_INT32), GET(OBJECT), WITH(CALL, R_CELL_METHOD));
    CODE("not-an-object@7", GET(CELL_OF_INT32), WITH(LDFLD, R_CELL_FIELD), PUT(OBJECT));
}

TEST(calls_take_this_as_its_type_needs)
{
    CODE("", AT(STRUCT), WITH(CALL, M_OF_STRUCT), GET(NINT), WITH(CALL, M_OF_STRUCT));
    CODE("stack-type@2", GET(STRUCT), WITH(CALL, M_OF_STRUCT));
    CODE("stack-type@2", GET(OBJECT), WITH(CALL, M_OF_STRUCT));
    CODE("not-an-object@2", AT(OBJECT), WITH(CALLVIRT, M_INSTANCE));
    CODE("", AT(STRUCT), LONG(CONSTRAINED), U32(T_STRUCT), WITH(CALLVIRT, M_INSTANCE));
    CODE("stack-type@8", GET(OBJECT), LONG(CONSTRAINED), U32(T_CLASS), WITH(CALLVIRT, M_INSTANCE));
    CODE("not-an-object@5", WITH(NEWOBJ, M_OF_STRUCT), PUT(OBJECT));
    CODE("", AT(OBJECT), WITH(CALL, M_BY_REFERENCE));
    CODE("stack-type@2", GET(OBJECT), WITH(CALL, M_BY_REFERENCE));
    CODE("stack-type@2", AT(INT32), WITH(CALL, M_BY_REFERENCE));
    CODE("stack-type@4", GET(INT32), GET(FLOAT64), WITH(CALLI, CALL_SITE));
    CODE("not-an-object@5", WITH(LDTOKEN, T_CLASS), WITH(CALL, M_SINK));
}

TEST(fields)
{
    CODE("", GET(STRUCT), WITH(LDFLD, F_OF_STRUCT), AT(STRUCT), WITH(LDFLD, F_OF_STRUCT));
    CODE("", GET(NINT), WITH(LDFLDA, F_OF_STRUCT), PUT(NINT));
    CODE("", GET(FLOAT64), WITH(LDFLD, F_STATIC));
    CODE("stack-type@2", GET(OBJECT), WITH(LDFLD, F_OF_STRUCT));
    CODE("stack-type@2", GET(STRUCT), WITH(LDFLDA, F_OF_STRUCT));
    CODE("not-an-object@2", AT(OBJECT), WITH(LDFLD, F_OF_CLASS));
    CODE("not-an-object@4", GET(OBJECT), AT(STRUCT), WITH(STFLD, F_OF_CLASS));
    CODE("stack-type@2", GET(OBJECT), WITH(STSFLD, F_STATIC));
}

TEST(arrays_and_addresses)
{
#define SLOT_OF(type) OP(LDC_I4_1), WITH(NEWARR, type), OP(LDC_I4_0)
    CODE("", SLOT_OF(T_CLASS), GET(OBJECT), OP(STELEM_REF));
    CODE("not-an-object@9", SLOT_OF(T_CLASS), GET(POINTER), OP(STELEM_REF));
    CODE("not-an-object@9", SLOT_OF(T_CLASS), GET(INT32), OP(STELEM_REF));
    CODE("stack-type@9", SLOT_OF(T_CLASS), GET(INT32), OP(STELEM_I4));
    CODE("stack-type@7", SLOT_OF(T_ENUM), OP(LDELEM_REF));
    CODE("", SLOT_OF(T_ENUM), OP(LDELEM_U4));
    CODE("stack-type@4", GET(OBJECT), GET(OBJECT), OP(LDELEM_REF));
    CODE("stack-type@2", GET(POINTER), OP(LDIND_REF));
    CODE("stack-type@2", GET(INT32), OP(LDIND_I4));
    CODE("stack-type@4", AT(OBJECT), GET(INT32), OP(STIND_I4));
    CODE("stack-type@4", AT(INT32), GET(INT64), OP(STIND_I8));
    CODE("stack-type@2", GET(POINTER), WITH(BOX, T_ENUM));
}

TEST(unsafe_habits_pass)
{
    CODE("", GET(POINTER), PUT(NINT), GET(NINT), PUT(POINTER), GET(OBJECT), OP(CONV_I), PUT(NINT));
    CODE("", GET(POINTER), OP(LDIND_I8), GET(POINTER), WITH(LDOBJ, T_HOLDER), AT(INT64),
         OP(LDIND_R8));
    CODE("", GET(OBJECT), OP(LDIND_I), AT(OBJECT), OP(LDIND_I), AT(HOLDER), OP(LDIND_REF));
    CODE("", GET(POINTER), GET(INT32), OP(ADD), OP(LDIND_REF), GET(NINT), OP(LDIND_REF));
    CODE("", GET(INT32), GET(NINT), OP(ADD), GET(INT64), LONG(CEQ), GET(OBJECT), GET(NINT),
         LONG(CEQ));
    CODE("", GET(FLOAT32), GET(FLOAT64), OP(MUL), PUT(FLOAT32), GET(FLOAT64), WITH(BOX, T_ENUM));
    CODE("", GET(UNRESOLVED), OP(CONV_I8), GET(INT32), WITH(BOX, T_UNRESOLVED));
}

TEST(arithmetic)
{
    CODE("stack-type@4", GET(FLOAT64), GET(INT32), OP(ADD), PUT(OBJECT));
    CODE("?stack-type@4", GET(FLOAT64), GET(INT64), OP(ADD));
    CODE("stack-type@4", GET(INT64), GET(FLOAT64), LONG(CLT));
    CODE("stack-type@2", GET(FLOAT64), OP(NOT));
    CODE("stack-type@2", GET(STRUCT), OP(BRTRUE_S), 0);
    CODE("stack-type@2", GET(STRUCT), OP(CONV_I8));
    CODE("stack-type@2", GET(INT32), OP(CKFINITE));
    CODE("not-an-object@5", GET(POINTER), GET(INT32), OP(ADD), PUT(OBJECT));
}

/* Nine bytes, and then the paths meet. */
#define EITHER(one, other) OP(LDARG_0), OP(BRTRUE_S), 4, one, OP(BR_S), 2, other
#define NULL_OF_TWO_BYTES OP(LDNULL), OP(NOP)

TEST(paths_meet)
{
    CODE("", EITHER(GET(INT32), GET(NINT)), PUT(NINT));
    CODE("", EITHER(GET(FLOAT32), GET(FLOAT64)), PUT(FLOAT32));
    CODE("", EITHER(GET(NINT), AT(OBJECT)), OP(LDIND_REF));
    CODE("", EITHER(NULL_OF_TWO_BYTES, GET(POINTER)), PUT(POINTER));
    CODE("", EITHER(GET(STRUCT), GET(TWIN)), PUT(STRUCT));
    CODE("", EITHER(GET(OBJECT), GET(INT32)), OP(POP));
    CODE("stack-type@9", EITHER(GET(OBJECT), GET(INT32)), PUT(OBJECT));
    CODE("stack-type@9", EITHER(GET(POINTER), GET(OBJECT)), PUT(OBJECT));
    CODE("stack-type@9", EITHER(GET(STRUCT), GET(HOLDER)), PUT(STRUCT));
    CODE("not-an-object@9", EITHER(NULL_OF_TWO_BYTES, GET(POINTER)), PUT(OBJECT));
    CODE("stack-type@9", EITHER(NULL_OF_TWO_BYTES, GET(OBJECT)), PUT(INT32));
    CODE("not-an-object@9", EITHER(NULL_OF_TWO_BYTES, GET(INT32)), PUT(OBJECT));
    CODE("", EITHER(NULL_OF_TWO_BYTES, GET(NINT)), PUT(NINT));
    /* The second time round, the zero is another number. */
    CODE("not-an-object@1", OP(LDC_I4_0), PUT(OBJECT), OP(LDARG_0), OP(BR_S), (uint8_t)-5);
}

TEST(a_handler_starts_with_an_object)
{
    cc_buffer all =
        il_assemble(MANY_LOCALS, BYTES(END, PUT(INT32), END), CLAUSES(CATCH(0, 2, 2, 6)));
    cc_il_report report = il_report_on(M_VOID, il_bytes(&all), all.size);
    il_assert_report(&report, "stack-type@2");
    cc_buffer_free(&all);
}

static void rewritten(uint32_t method, const char *expected, cc_buffer before, cc_buffer after)
{
    cc_il_report report = {0};
    cc_il_verify_rewrite(il_bytes(&before), before.size, il_bytes(&after), after.size, method,
                         &il_module, &report);
    il_assert_report(&report, expected);
    cc_buffer_free(&before);
    cc_buffer_free(&after);
}

#define BODY(...) il_assemble(MANY_LOCALS, BYTES(__VA_ARGS__), NULL, 0)
#define RETURN_LOCAL GET(INT32), OP(RET)

TEST(an_inherited_misfit_hides_no_new_one)
{
    rewritten(M_OF_STRUCT, "", BODY(OP(LDARG_0), OP(RET)),
              BODY(OP(LDARG_0), PUT(OBJECT), GET(OBJECT), OP(RET)));
    rewritten(M_OF_STRUCT, "not-an-object@2", BODY(OP(LDARG_0), OP(RET)),
              BODY(AT(INT32), PUT(OBJECT), OP(LDARG_0), OP(RET)));

    cc_buffer code = {0};
    for (int i = 0; i < 300; i++)
        cc_buffer_append(&code, BYTES(GET(INT32), PUT(OBJECT)));
    cc_buffer_append(&code, BYTES(END));
    cc_buffer before = il_assemble(MANY_LOCALS, il_bytes(&code), code.size, NULL, 0);
    cc_buffer_truncate(&code, code.size - 2);
    cc_buffer_append(&code, BYTES(OP(LDARG_0), PUT(OBJECT), END));
    rewritten(M_VOID, "not-an-object@1201", before,
              il_assemble(MANY_LOCALS, il_bytes(&code), code.size, NULL, 0));
    cc_buffer_free(&code);
}

#define SUM OP(LDARG_0), OP(LDARG_1), OP(ADD)
#define LEAVE_NEXT OP(LEAVE_S), 0

TEST(a_leave_may_drop_anything_but_the_result)
{
    rewritten(M_SUM, "result-dropped@3", BODY(SUM, OP(RET)), BODY(SUM, LEAVE_NEXT, RETURN_LOCAL));
    rewritten(M_SUM, "result-dropped@3", BODY(SUM, OP(RET)),
              BODY(SUM, OP(LEAVE_S), 2, PUT(INT32), RETURN_LOCAL));
    rewritten(M_SUM, "", BODY(SUM, OP(RET)), BODY(SUM, PUT(INT32), LEAVE_NEXT, RETURN_LOCAL));
    rewritten(M_SUM, "", BODY(SUM, OP(RET)),
              BODY(SUM, OP(DUP), PUT(INT32), LEAVE_NEXT, RETURN_LOCAL));
    rewritten(M_SUM, "", BODY(SUM, OP(RET)),
              BODY(SUM, PUT(INT32), OP(LDC_I4_7), LEAVE_NEXT, RETURN_LOCAL));
    rewritten(M_SUM, "", BODY(RETURN_LOCAL), BODY(GET(INT32), LEAVE_NEXT, RETURN_LOCAL));
    rewritten(M_SUM, "", BODY(SUM, LEAVE_NEXT, SUM, OP(RET)),
              BODY(SUM, LEAVE_NEXT, SUM, PUT(INT32), LEAVE_NEXT, RETURN_LOCAL));
    rewritten(M_SUM, "result-dropped@8", BODY(SUM, LEAVE_NEXT, SUM, OP(RET)),
              BODY(SUM, LEAVE_NEXT, SUM, LEAVE_NEXT, RETURN_LOCAL));
    /* The locals have new numbers, so what was always dropped looks like what was returned. */
    rewritten(M_SUM, "", BODY(GET(OBJECT), LEAVE_NEXT, RETURN_LOCAL),
              BODY(GET(INT32), LEAVE_NEXT, OP(LDARG_0), OP(RET)));
    /* A helper has seen the result, or passed it on. */
    rewritten(M_SUM, "result-dropped@9", BODY(SUM, OP(RET)),
              BODY(SUM, OP(DUP), WITH(CALL, M_VOID), LEAVE_NEXT, RETURN_LOCAL));
    rewritten(M_SUM, "result-dropped@8", BODY(SUM, OP(RET)),
              BODY(SUM, WITH(CALL, S_GENERIC), LEAVE_NEXT, RETURN_LOCAL));
    rewritten(M_SUM, "", BODY(SUM, LEAVE_NEXT, RETURN_LOCAL),
              BODY(SUM, OP(DUP), WITH(CALL, M_VOID), LEAVE_NEXT, RETURN_LOCAL));
}

/* A loop that replaces all of a stack `depth` deep, and goes back by `depth` cases of a switch. */
static uint32_t misfits_after_deep_joins(uint32_t depth)
{
    cc_buffer code = {0};
    for (uint32_t i = 0; i < 3 * depth; i++)
        cc_buffer_append(&code, BYTES(i / depth == 1 ? OP(POP) : OP(LDC_I4_1)));
    cc_buffer_append(&code, BYTES(OP(LDARG_0), OP(SWITCH), U32(depth)));
    uint32_t back = depth - ((uint32_t)code.size + 4 * depth);
    for (uint32_t i = 0; i < depth; i++)
        cc_buffer_append(&code, BYTES(U32(back)));
    cc_buffer_append(&code, BYTES(OP(THROW)));
    cc_il_report report = report_on(M_VOID, il_bytes(&code), code.size);
    uint32_t count = report.counts[CC_IL_DEFECT_NOT_AN_OBJECT];
    cc_il_report_free(&report);
    cc_buffer_free(&code);
    return count;
}

TEST(a_body_that_would_take_quadratic_time_goes_unchecked)
{
    assert_int_equal(misfits_after_deep_joins(300), 1);
    assert_int_equal(misfits_after_deep_joins(60000), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_local_stored_in_every_other),
        cmocka_unit_test(this_is_an_object_only_in_a_class),
        cmocka_unit_test(a_finding_names_both_types_and_the_source),
        cmocka_unit_test(a_zero_is_null_except_as_an_argument),
        cmocka_unit_test(generic_parameters_and_their_arguments),
        cmocka_unit_test(calls_take_this_as_its_type_needs),
        cmocka_unit_test(fields),
        cmocka_unit_test(arrays_and_addresses),
        cmocka_unit_test(unsafe_habits_pass),
        cmocka_unit_test(arithmetic),
        cmocka_unit_test(paths_meet),
        cmocka_unit_test(a_handler_starts_with_an_object),
        cmocka_unit_test(an_inherited_misfit_hides_no_new_one),
        cmocka_unit_test(a_leave_may_drop_anything_but_the_result),
        cmocka_unit_test(a_body_that_would_take_quadratic_time_goes_unchecked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
