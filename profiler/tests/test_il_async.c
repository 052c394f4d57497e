/* Runtime-async methods: what they return, where they may await, and what an await loses. */
#include <string.h>

#include "il_verdicts.h"

#define WITH(opcode, token) OP(opcode), U32(token)
#define START WITH(CALL, M_ASYNC)
#define AWAIT START, WITH(CALL, M_AWAIT) /* 10 bytes */
#define POINT WITH(LDSFLDA, F_STATIC)
#define NO_CLAUSES NULL, 0

enum {
    BYREF,
    REF_STRUCT,
    NINT,
    TASK
};

static cc_il_report report_on(uint32_t method, const uint32_t *clauses, size_t clauses_size,
                              const uint8_t *code, size_t size)
{
    cc_buffer all = il_assemble(ASYNC_LOCALS, code, size, clauses, clauses_size);
    cc_il_report report = il_report_on(method, il_bytes(&all), all.size);
    cc_buffer_free(&all);
    return report;
}

static void expect(const char *expected, cc_il_report report)
{
    il_assert_report(&report, expected);
}

#define CODE_OF(method, expected, ...)                                                             \
    expect(expected, report_on(method, NO_CLAUSES, BYTES(__VA_ARGS__)))
#define CODE(expected, ...) CODE_OF(M_ASYNC, expected, __VA_ARGS__, OP(RET))
#define GUARDED(expected, clause, ...)                                                             \
    expect(expected, report_on(M_ASYNC, CLAUSES(clause), BYTES(__VA_ARGS__, OP(RET))))

TEST(the_body_returns_the_bare_result)
{
    CODE_OF(M_ASYNC, "", OP(RET));
    CODE_OF(M_ASYNC, "stack-at-return@1", OP(LDNULL), OP(RET));
    CODE_OF(M_ASYNC_INT32, "", OP(LDC_I4_1), OP(RET));
    CODE_OF(M_ASYNC_INT32, "stack-at-return@0", OP(RET));
    CODE_OF(M_ASYNC_INT32, "stack-type@5", START, OP(RET));
    CODE_OF(M_ASYNC_INT32, "stack-type@1", OP(LDC_I4_1), OP(STLOC_S), TASK, END);
    CODE_OF(M_ASYNC_STRING, "", WITH(LDSTR, TEXT), OP(RET));
    CODE_OF(M_ASYNC_STRING, "stack-type@5", START, OP(RET));
    CODE_OF(M_ASYNC_STRING, "?stack-type@9", WITH(LDSTR, TEXT), OP(STLOC_S), TASK, OP(LDLOC_S),
            TASK, OP(RET));
}

TEST(no_instantiation_makes_a_generic_result_its_own_task)
{
    CODE_OF(M_ASYNC_GENERIC, "", OP(LDARG_0), OP(RET));
    CODE_OF(M_ASYNC_GENERIC, "stack-type@1", OP(LDARG_1), OP(RET));
    CODE_OF(M_ASYNC_GENERIC, "stack-type@1", OP(LDARG_0), OP(STARG_S), 1, END);
}

TEST(a_finding_says_what_the_body_returns)
{
    cc_il_report report = report_on(M_ASYNC_INT32, NO_CLAUSES, BYTES(START, OP(RET)));
    assert_non_null(strstr(CC_ITEMS(&report.defects, cc_il_defect)->message,
                           "is runtime-async, so its body returns int32"));
    cc_il_report_free(&report);
    report = report_on(M_ASYNC, NO_CLAUSES, BYTES(OP(STLOC_S), TASK, OP(RET)));
    assert_non_null(strstr(CC_ITEMS(&report.defects, cc_il_defect)->message, "returns nothing"));
    cc_il_report_free(&report);
}

TEST(an_await_stands_only_in_an_async_method_and_outside_handlers)
{
    CODE("", AWAIT);
    CODE_OF(M_VOID, "await@5", AWAIT, OP(RET));
    CODE_OF(M_VOID, "~await@6", OP(RET), AWAIT, OP(RET));
    CODE_OF(M_VOID, "", LONG(LDFTN), U32(M_AWAIT), END);
    GUARDED("", FINALLY(0, 12, 12, 13), AWAIT, OP(LEAVE_S), 1, OP(ENDFINALLY));
    GUARDED("await@7", FINALLY(0, 2, 2, 13), OP(LEAVE_S), 11, AWAIT, OP(ENDFINALLY));
    GUARDED("await@8", CATCH(0, 2, 2, 15), OP(LEAVE_S), 13, OP(POP), AWAIT, OP(LEAVE_S), 0);
    CODE_OF(M_ASYNC, "opcode@0", WITH(JMP, M_ASYNC));
    CODE("?tail-call@0", LONG(TAIL), WITH(CALL, M_ABSTRACT));
}

#define KEEP POINT, OP(STLOC_S), BYREF /* 7 bytes */
#define USE OP(LDLOC_S), BYREF, OP(POP)

TEST(a_byref_is_lost_on_any_path_through_an_await)
{
    CODE("lost-at-await@17", KEEP, AWAIT, USE);
    CODE("", KEEP, USE, AWAIT);
    CODE("", KEEP, AWAIT, KEEP, USE);
    CODE("", AWAIT, USE);
    CODE("lost-at-await@7", KEEP, USE, AWAIT, OP(BR_S), (uint8_t)-15);
    CODE("", KEEP, USE, AWAIT, OP(BR_S), (uint8_t)-22);
    CODE("lost-at-await@20", KEEP, OP(LDNULL), OP(BRTRUE_S), 10, AWAIT, USE);
    GUARDED("lost-at-await@19", FINALLY(7, 19, 19, 23), KEEP, AWAIT, OP(LEAVE_S), 4, USE,
            OP(ENDFINALLY));
    GUARDED("", FINALLY(7, 19, 19, 27), KEEP, AWAIT, OP(LEAVE_S), 8, KEEP, OP(ENDFINALLY), USE);
    CODE_OF(M_ASYNC_INT32, "lost-at-await@10", AWAIT, OP(LDARG_0), END);
    CODE_OF(M_ASYNC_INT32, "", OP(LDARG_0), OP(POP), AWAIT, END);
}

#define ON_STRUCT(...) OP(LDLOCA_S), REF_STRUCT, __VA_ARGS__
#define MAKE ON_STRUCT(WITH(CALL, M_CONSTRUCTOR))

TEST(so_is_a_ref_struct_unless_it_is_made_again)
{
    CODE("lost-at-await@19", MAKE, AWAIT, ON_STRUCT(WITH(CALL, M_OF_REF_STRUCT)));
    CODE("", MAKE, AWAIT, MAKE, ON_STRUCT(WITH(CALL, M_OF_REF_STRUCT)));
    CODE("", ON_STRUCT(LONG(INITOBJ), U32(T_REF_STRUCT)), AWAIT, OP(LDLOC_S), REF_STRUCT, OP(POP));
}

TEST(an_address_on_the_stack_survives_only_within_its_block)
{
    CODE("", OP(LDLOCA_S), NINT, AWAIT, OP(POP));
    CODE("lost-at-await@9", OP(LDLOCA_S), NINT, OP(BR_S), 0, AWAIT, OP(POP));
    CODE("lost-at-await@7", OP(LDLOC_S), REF_STRUCT, AWAIT, OP(POP));
}

TEST(an_unmanaged_address_goes_stale)
{
    CODE("?lost-at-await@15", OP(LDC_I4_8), LONG(LOCALLOC), OP(STLOC_S), NINT, AWAIT, OP(LDLOC_S),
         NINT, OP(POP));
    CODE("?lost-at-await@8", OP(LDLOCA_S), NINT, OP(CONV_U), AWAIT, OP(POP));
    CODE("", OP(LDC_I4_8), OP(CONV_U), OP(STLOC_S), NINT, AWAIT, OP(LDLOC_S), NINT, OP(POP));
}

static void rewritten(const char *expected, const uint8_t *code, size_t size)
{
    cc_buffer before = il_assemble(0, BYTES(AWAIT, OP(RET)), NO_CLAUSES);
    cc_buffer after = il_assemble(0, code, size, NO_CLAUSES);
    cc_il_report report = {0};
    cc_il_verify_rewrite(il_bytes(&before), before.size, il_bytes(&after), after.size, M_ASYNC,
                         &il_module, &report);
    il_assert_report(&report, expected);
    cc_buffer_free(&before);
    cc_buffer_free(&after);
}

TEST(code_between_a_call_and_its_await_is_slow)
{
    rewritten("", BYTES(WITH(CALL, M_ABSTRACT), AWAIT, WITH(CALL, M_ABSTRACT), OP(RET)));
    rewritten("?await-split@10",
              BYTES(START, WITH(CALL, M_ABSTRACT), WITH(CALL, M_AWAIT), OP(RET)));
    rewritten("?await-split@6", BYTES(START, OP(NOP), WITH(CALL, M_AWAIT), OP(RET)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_body_returns_the_bare_result),
        cmocka_unit_test(no_instantiation_makes_a_generic_result_its_own_task),
        cmocka_unit_test(a_finding_says_what_the_body_returns),
        cmocka_unit_test(an_await_stands_only_in_an_async_method_and_outside_handlers),
        cmocka_unit_test(a_byref_is_lost_on_any_path_through_an_await),
        cmocka_unit_test(so_is_a_ref_struct_unless_it_is_made_again),
        cmocka_unit_test(an_address_on_the_stack_survives_only_within_its_block),
        cmocka_unit_test(an_unmanaged_address_goes_stale),
        cmocka_unit_test(code_between_a_call_and_its_await_is_slow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
