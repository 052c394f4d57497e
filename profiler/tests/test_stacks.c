/* The unwinder that remembers frames gives what libgcc's gives. */
#include <dlfcn.h>
#include <stdlib.h>

#include "os/libc.h"
#include "os/loader.h"
#include "os/stacks/libraries.h"
#include "os/stacks/stacks.h"
#include "tests/stacks/frames.h"
#include "unit.h"

static void *library;
static __typeof__(&frames_descend) descend;
static cc_frame walked[CC_DEEPEST_STACK];
static size_t walked_count;
static cc_stack by_libgcc;
static bool was_subjects;

__attribute__((noinline)) static void visit(void)
{
    was_subjects = cc_is_subjects_call(CC_CALLER);
    walked_count = cc_subjects_frames(CC_CALLER, walked, CC_DEEPEST_STACK);

    uintptr_t addresses[2 * CC_DEEPEST_STACK], own[CC_LENGTH(addresses)];
    size_t count = 0, total = cc_backtrace(addresses, CC_LENGTH(addresses));
    for (size_t i = 0; i < total; i++) {
        cc_owner owner = cc_owner_of_code(addresses[i] - 1);
        if (count > 0 && owner == CC_OWNER_RUNTIME)
            break;
        if (count > 0 || owner == CC_OWNER_SUBJECT)
            own[count++] = addresses[i] - 1;
    }
    by_libgcc = cc_stack_of(own, count);
}

static int load(void **state)
{
    (void)state;
    cc_libraries_start(FRAMES_LIBRARY);
    library = dlopen(FRAMES_LIBRARY, RTLD_NOW);
    descend = (__typeof__(descend))cc_library_function(library, "frames_descend");
    return descend ? 0 : -1;
}

static cc_stack checked_walk(const char *path, size_t alloca_size)
{
    descend(path, alloca_size, visit);
    const cc_frame *expected;
    assert_true(was_subjects);
    assert_true(walked_count >= 2);
    assert_int_equal(walked_count, cc_stack_frames(by_libgcc, &expected));
    assert_memory_equal(walked, expected, walked_count * sizeof *walked);
    return by_libgcc;
}

static void random_stacks_are_walked_as_libgcc_walks_them(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        char path[16] = "";
        for (int depth = rand_r(&seed) % 15; depth-- > 0;)
            path[depth] = "pplaq"[rand_r(&seed) % (round < 1000 ? 3 : 5)];
        checked_walk(path, 1 + (size_t)(rand_r(&seed) % 3000));
    }
}

static void a_stack_keeps_its_number_when_its_library_is_loaded_again(void **state)
{
    cc_stack first = checked_walk("plp", 1);
    assert_int_not_equal(first, checked_walk("ppl", 1));
    uintptr_t code = (uintptr_t)descend;
    dlclose(library);
    cc_libraries_refresh();
    assert_int_equal(cc_known_library_at(code) == 0, CC_LIBRARIES_UNLOAD);
    assert_int_equal(load(state), 0);
    assert_int_equal(checked_walk("plp", 1), first);
}

static void a_call_from_elsewhere_is_not_the_subjects(void **state)
{
    (void)state;
    visit();
    assert_false(was_subjects);
    assert_int_equal(walked_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_stacks_are_walked_as_libgcc_walks_them),
        cmocka_unit_test(a_stack_keeps_its_number_when_its_library_is_loaded_again),
        cmocka_unit_test(a_call_from_elsewhere_is_not_the_subjects),
    };
    return cmocka_run_group_tests(tests, load, NULL);
}
