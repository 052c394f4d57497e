/* Each body is what GCC or Clang makes of `return N` with two arguments. */
#include "asm/constant_function.h"
#include "unit.h"

#define RET 0xd65f03c0
#define IS_CONSTANT(...) cc_is_constant_function((uintptr_t)(const uint32_t[]){__VA_ARGS__})

static int32_t counts(void *self, unsigned count)
{
    *(volatile unsigned *)self += count;
    return 0;
}

TEST(optimised_stubs_are_constant)
{
    assert_true(IS_CONSTANT(0x52800000 /* mov w0, 0 */, RET));
    assert_true(IS_CONSTANT(0xd503245f /* bti c */, 0x2a1f03e0 /* mov w0, wzr */, RET));
    assert_true(IS_CONSTANT(0x12800000 /* mov w0, -1 */, RET));
    assert_true(IS_CONSTANT(0x52880020 /* mov w0, 0x4001 */,
                            0x72b00000 /* movk w0, 0x8000, lsl 16 */, RET));
}

TEST(unoptimised_stubs_are_constant)
{
    assert_true(IS_CONSTANT(0xd10043ff /* sub sp, sp, 16 */, 0xf90007e0 /* str x0, [sp, 8] */,
                            0xb90007e1 /* str w1, [sp, 4] */, 0x52800000 /* mov w0, 0 */,
                            0x910043ff /* add sp, sp, 16 */, RET));
    assert_true(IS_CONSTANT(0xa9be7bfd /* stp x29, x30, [sp, -32]! */, 0x910003fd /* mov x29, sp */,
                            0xf81f83a0 /* stur x0, [x29, -8] */, 0x52800000 /* mov w0, 0 */,
                            0xa8c27bfd /* ldp x29, x30, [sp], 32 */, RET));
}

TEST(any_other_work_is_not)
{
    assert_false(cc_is_constant_function(0));
    assert_false(cc_is_constant_function((uintptr_t)counts));
    assert_false(IS_CONSTANT(0xb9000001 /* str w1, [x0] */, 0x52800000 /* mov w0, 0 */, RET));
    assert_false(IS_CONSTANT(0xb94007e0 /* ldr w0, [sp, 4] */, RET));
    assert_false(IS_CONSTANT(0x2a0103e0 /* mov w0, w1 */, RET));
    assert_false(IS_CONSTANT(0x14000010 /* b elsewhere */, RET));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optimised_stubs_are_constant),
        cmocka_unit_test(unoptimised_stubs_are_constant),
        cmocka_unit_test(any_other_work_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
