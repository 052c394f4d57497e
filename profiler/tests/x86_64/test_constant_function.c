/* Each body is `return N` with two or more arguments, in the form that a compiler gives it. */
#include "asm/constant_function.h"
#include "unit.h"

#define IS_CONSTANT(code) cc_is_constant_function((uintptr_t)(code))

#define HOME_ARGUMENTS /* r9, r8d, edx and rcx */                                                  \
    "\x4c\x89\x4c\x24\x20\x44\x89\x44\x24\x18\x89\x54\x24\x10\x48\x89\x4c\x24\x08"
#define RETURN_0 "\x33\xc0\xc3"

TEST(optimised_stubs_are_constant)
{
    assert_true(IS_CONSTANT("\xf3\x0f\x1e\xfa\x31\xc0\xc3"));
    assert_true(IS_CONSTANT("\xb8\x01\x40\x00\x80\xc3"));
    assert_true(IS_CONSTANT(RETURN_0));
    assert_true(IS_CONSTANT("\xc2\x00\x00"));
}

TEST(unoptimised_stubs_are_constant)
{
    /* gcc, for Linux and for Windows */
    assert_true(IS_CONSTANT("\x55\x48\x89\xe5\x48\x89\x7d\xf8\x89\x75\xf4\xb8\0\0\0\0\x5d\xc3"));
    assert_true(IS_CONSTANT("\x55\x48\x89\xe5\x48\x89\x4d\x10\x89\x55\x18\xb8\0\0\0\0\x5d\xc3"));
    /* clang-cl, with a fifth argument */
    assert_true(IS_CONSTANT("\x48\x83\xec\x10\x48\x8b\x44\x24\x38\x89\x54\x24\x0c\x48\x89\x0c\x24"
                            "\x31\xc0\x48\x83\xc4\x10\xc3"));
}

TEST(microsofts_debug_builds_are_understood)
{
    assert_true(IS_CONSTANT(HOME_ARGUMENTS RETURN_0));               /* /Od */
    assert_true(IS_CONSTANT(HOME_ARGUMENTS "\x57\x33\xc0\x5f\xc3")); /* with /RTC1 */
    assert_true(IS_CONSTANT(HOME_ARGUMENTS                           /* and with /ZI */
                            "\x55\x57\x48\x81\xec\xc8\0\0\0\x48\x8b\xec"
                            "\x48\x8b\xfc\xb9\x32\0\0\0\xb8\xcc\xcc\xcc\xcc\xf3\xab"
                            "\x48\x8b\x8c\x24\xe8\0\0\0\x33\xc0"
                            "\x48\x8d\xa5\xc8\0\0\0\x5f\x5d\xc3"));
}

TEST(a_thunk_is_what_its_target_is)
{
    assert_true(IS_CONSTANT("\xe9\x01\0\0\0\xcc" RETURN_0));
    assert_true(IS_CONSTANT(&RETURN_0 "\xe9\xf8\xff\xff\xff"[3]));
    assert_false(IS_CONSTANT("\xe9\x01\0\0\0\xc3\xff\x01" RETURN_0)); /* inc dword [rcx] */
    assert_false(IS_CONSTANT("\xe9\xfb\xff\xff\xff"));                /* to itself */
}

TEST(any_other_work_is_not)
{
    assert_false(cc_is_constant_function(0));
    assert_false(IS_CONSTANT("\x89\x51\x08" RETURN_0));               /* mov [rcx + 8], edx */
    assert_false(IS_CONSTANT("\x41\x89\x55\x08" RETURN_0));           /* mov [r13 + 8], edx */
    assert_false(IS_CONSTANT("\x41\x89\x54\x24\x08" RETURN_0));       /* mov [r12 + 8], edx */
    assert_false(IS_CONSTANT("\xe8\0\0\0\0" RETURN_0));               /* call */
    assert_false(IS_CONSTANT("\xb9\x04\0\0\0\x31\xc0\xf3\xab\xc3"));  /* clears its object */
    assert_false(IS_CONSTANT(HOME_ARGUMENTS "\x8b\x44\x24\x10\xc3")); /* returns an argument */
    assert_false(IS_CONSTANT("\x52\x58\xc3"));                        /* so does this */
    assert_false(IS_CONSTANT("\x52\xc3"));                            /* jumps to an argument */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optimised_stubs_are_constant),
        cmocka_unit_test(unoptimised_stubs_are_constant),
        cmocka_unit_test(microsofts_debug_builds_are_understood),
        cmocka_unit_test(a_thunk_is_what_its_target_is),
        cmocka_unit_test(any_other_work_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
