/* Seeded properties of the verifier, over programs that are valid by construction. */
#include <stdlib.h>

#include "il/verify.h"
#include "il/wrap.h"
#include "il_model.h"
#include "il_module.h"

enum {
    PROGRAMS = 400,
    DEEPEST = 4
};

static void append_statements(cc_il_body *body, uint64_t *seed, int depth);

static cc_il_label label_next(cc_il_body *body, cc_il_role role)
{
    return cc_il_label_at(body, il_append(body, CC_IL_NOP, 0), role);
}

static void append_try(cc_il_body *body, uint64_t *seed, int depth)
{
    bool catches = il_random(seed, 2);
    cc_il_clause clause = {catches ? CC_IL_CLAUSE_CATCH : CC_IL_CLAUSE_FINALLY,
                           .catch_type = T_CLASS};
    clause.try_block.start = label_next(body, CC_IL_ROLE_BLOCK_START);
    append_statements(body, seed, depth);
    cc_il_ref leave = il_append(body, CC_IL_LEAVE_S, 0);
    cc_il_ref handler = il_append(body, catches ? CC_IL_POP : CC_IL_NOP, 0);
    append_statements(body, seed, depth);
    il_append(body, catches ? CC_IL_RETHROW : CC_IL_ENDFINALLY, 0);
    cc_il_ref after = il_append(body, CC_IL_NOP, 0);
    il_aim(body, leave, after);
    clause.try_block.end = cc_il_label_at(body, handler, CC_IL_ROLE_BLOCK_END);
    clause.handler = (cc_il_block){cc_il_label_at(body, handler, CC_IL_ROLE_BLOCK_START),
                                   cc_il_label_at(body, after, CC_IL_ROLE_BLOCK_END)};
    cc_buffer_append(&body->clauses, &clause, sizeof clause);
}

static void append_statements(cc_il_body *body, uint64_t *seed, int depth)
{
    for (uint32_t left = 1 + il_random(seed, 3); left > 0; left--) {
        uint32_t kind = il_random(seed, depth < DEEPEST ? 4 : 2);
        if (kind == 3) {
            append_try(body, seed, depth + 1);
            continue;
        }
        il_append(body, CC_IL_LDARG_0, 0);
        cc_il_ref user = kind == 0   ? il_append(body, CC_IL_STLOC_0, 0)
                         : kind == 1 ? il_append(body, CC_IL_CALL, M_VOID)
                                     : il_append(body, CC_IL_BRFALSE_S, 0);
        if (kind == 2) {
            append_statements(body, seed, depth + 1);
            il_aim(body, user, il_append(body, CC_IL_NOP, 0));
        }
    }
}

static cc_il_body valid_program(uint64_t *seed)
{
    cc_il_body body = il_empty_body();
    body.maxstack = 1;
    body.locals_token = MANY_LOCALS;
    append_statements(&body, seed, 0);
    il_append(&body, CC_IL_RET, 0);
    return body;
}

static size_t count_defects(const cc_il_body *body)
{
    cc_buffer bytes = il_encode(body);
    cc_il_report report = {0};
    cc_il_verify(il_bytes(&bytes), bytes.size, M_VOID, &il_module, &report);
    size_t count = CC_COUNT(&report.defects, cc_il_defect);
    cc_il_report_free(&report);
    cc_buffer_free(&bytes);
    return count;
}

TEST(probes_and_wrappers_keep_a_program_valid)
{
    const cc_il_instruction code[] = {{CC_IL_LDC_I4_1, 0}, {CC_IL_CALL, M_VOID}};
    const cc_il_probe probe = {code, CC_LENGTH(code), 1};
    for (uint64_t number = 1; number <= PROGRAMS; number++) {
        uint64_t seed = number;
        cc_il_body body = valid_program(&seed);
        assert_int_equal(count_defects(&body), 0);
        assert_true(cc_il_add_probes(&body, &probe, &probe, &(cc_il_error){0}));
        assert_int_equal(count_defects(&body), 0);
        assert_null(cc_il_wrap(&body, &(cc_il_wrapper){probe, probe, .locals_token = MANY_LOCALS,
                                                       .thrown = L_OBJECT}));
        assert_int_equal(count_defects(&body), 0);
        cc_il_body_free(&body);
    }
}

TEST(a_stray_pop_anywhere_is_found)
{
    for (uint64_t number = 1; number <= PROGRAMS; number++) {
        uint64_t seed = number;
        cc_il_body body = valid_program(&seed);
        cc_il_ref place = 1 + il_random(&seed, (uint32_t)CC_COUNT(&body.nodes, cc_il_node) - 1);
        cc_il_insert(&body, place, &(cc_il_instruction){CC_IL_POP, 0}, 1, CC_IL_TAKE_ALL);
        assert_int_not_equal(count_defects(&body), 0);
        cc_il_body_free(&body);
    }
}

TEST(a_stray_conversion_of_any_value_to_a_float_is_found)
{
    for (uint64_t number = 1; number <= PROGRAMS; number++) {
        uint64_t seed = number;
        cc_il_body body = valid_program(&seed);
        for (cc_il_ref at = cc_il_first(&body); at != CC_IL_END; at = cc_il_next(&body, at)) {
            cc_il_opcode opcode = cc_il_at(&body, at)->instruction.opcode;
            if (opcode != CC_IL_STLOC_0 && opcode != CC_IL_CALL)
                continue;
            cc_il_ref stray =
                cc_il_insert(&body, at, &(cc_il_instruction){CC_IL_CONV_R8, 0}, 1, CC_IL_TAKE_ALL);
            assert_int_equal(count_defects(&body), 1);
            cc_il_at(&body, stray)->instruction.opcode = CC_IL_NOP;
            break;
        }
        assert_int_equal(count_defects(&body), 0);
        cc_il_body_free(&body);
    }
}

TEST(damaged_bodies_are_safe_to_read)
{
    for (uint64_t number = 1; number <= PROGRAMS; number++) {
        uint64_t seed = number;
        cc_il_body body = valid_program(&seed);
        cc_buffer bytes = il_encode(&body);
        for (int round = 0; round < 8; round++) {
            bytes.data[il_random(&seed, (uint32_t)bytes.size)] = (char)il_random(&seed, 256);
            size_t size = round % 4 == 3 ? il_random(&seed, (uint32_t)bytes.size) : bytes.size;
            uint8_t *exact = il_copy(bytes.data, size);
            il_exercise(exact, size);
            free(exact);
        }
        cc_buffer_free(&bytes);
        cc_il_body_free(&body);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_and_wrappers_keep_a_program_valid),
        cmocka_unit_test(a_stray_pop_anywhere_is_found),
        cmocka_unit_test(a_stray_conversion_of_any_value_to_a_float_is_found),
        cmocka_unit_test(damaged_bodies_are_safe_to_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
