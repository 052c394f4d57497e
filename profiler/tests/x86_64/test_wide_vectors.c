/* xmm0 and xmm1 at a tail call, at each width that a processor may have. Without AVX-512, a handler
 * of SIGILL stands in for the four zmm instructions that the hooks use. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "asm/checked_call.h"
#include "asm/hooks.h"
#include "asm/junk.h"
#include "asm/shield.h"
#include "base/buffer.h"
#include "os/runtime_data.h"
#include "unit.h"

typedef struct wide {
    uint64_t words[2][8];
} wide;

typedef void mover(wide *values);
mover load_xmm, load_ymm, load_zmm, store_xmm, store_ymm, store_zmm;
mover load_lower_half_0, load_lower_half_1, store_lower_half_0, store_lower_half_1;
void call_between(mover *load, const wide *before, void (*hook)(void), mover *store, wide *after);
void stub_that_keeps_doubles(void);
extern void (*stubs_hook)(uintptr_t return_address);

static const struct width {
    unsigned bytes;
    mover *load, *store;
} widths[] = {{16, load_xmm, store_xmm}, {32, load_ymm, store_ymm}, {64, load_zmm, store_zmm}};
static const struct width *width;

static uint64_t upper_halves[2][4]; /* of the zmm registers that the processor lacks */

static void stand_in_for_avx512(int signal, siginfo_t *details, void *context)
{
    (void)signal, (void)details;
    static const struct {
        const char *code;
        size_t number;
        bool stores;
        mover *lower_half;
    } moves[] = {
        {"\x62\xd1\xfe\x48\x6f\x03", 0, false, load_lower_half_0},
        {"\x62\xd1\xfe\x48\x6f\x4b\x01", 1, false, load_lower_half_1},
        {"\x62\xd1\xfe\x48\x7f\x03", 0, true, store_lower_half_0},
        {"\x62\xd1\xfe\x48\x7f\x4b\x01", 1, true, store_lower_half_1},
    };
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    for (size_t i = 0; i < CC_LENGTH(moves); i++) {
        size_t size = strlen(moves[i].code);
        if (memcmp((void *)registers[REG_RIP], moves[i].code, size) != 0)
            continue;
        void *memory = ((wide *)registers[REG_R11])->words[moves[i].number] + 4;
        void *half = upper_halves[moves[i].number];
        memcpy(moves[i].stores ? memory : half, moves[i].stores ? half : memory, 32);
        registers[REG_RSP] -= 8;
        *(greg_t *)registers[REG_RSP] = registers[REG_RIP] + (greg_t)size;
        registers[REG_RIP] = (greg_t)moves[i].lower_half;
        return;
    }
    abort();
}

static void at_each_width(void (*test)(void))
{
    unsigned real = cc_vector_bytes;
    struct sigaction action = {.sa_sigaction = stand_in_for_avx512, .sa_flags = SA_SIGINFO};
    assert_int_equal(sigaction(SIGILL, &action, NULL), 0);
    for (width = widths; width < widths + (real == 16 ? 1 : CC_LENGTH(widths)); width++) {
        cc_vector_bytes = width->bytes;
        test();
    }
    cc_vector_bytes = real;
}

/* Each of the first `bytes` of both vectors is different, and the rest are zero. */
static wide pattern(unsigned bytes)
{
    wide values = {0};
    for (size_t i = 0; i < 16; i++)
        values.words[i / 8][i % 8] = i % 8 < bytes / 8 ? 0x0101010101010101 * (0x20 + i) : 0;
    return values;
}

static bool keeps(void (*hook)(void), unsigned bytes)
{
    wide before = pattern(bytes), after = {0};
    call_between(width->load, &before, hook, width->store, &after);
    return memcmp(&before, &after, sizeof before) == 0;
}

static void overwrite(void)
{
    wide junk;
    memset(&junk, 0xee, sizeof junk);
    width->load(&junk);
}

/* A narrow load clears the upper half of a real zmm register, which the stand-in cannot see. */
static void overwrite_in_target(uintptr_t client)
{
    (void)client;
    overwrite();
    memset(upper_halves, 0, sizeof upper_halves);
}

static void check_stub(void)
{
    cc_hook_targets.tailcall = overwrite_in_target;
    assert_false(keeps(overwrite, width->bytes));
    for (unsigned bytes = 8; bytes <= width->bytes; bytes += 8)
        assert_true(keeps(cc_tailcall_stub, bytes));
}

TEST(the_tailcall_stub_keeps_the_whole_width)
{
    at_each_width(check_stub);
}

static void overwrite_as_work(void *unused)
{
    overwrite_in_target((uintptr_t)unused);
}

static void work_unseen(void)
{
    cc_call_keeping_vectors(overwrite_as_work, NULL);
}

static void check_unseen_work(void)
{
    assert_true(keeps(work_unseen, width->bytes));
}

TEST(work_that_must_not_show_keeps_the_whole_width)
{
    at_each_width(check_unseen_work);
}

static char blamed[32];
static wide hook_leaves_wide;

static void leave_given_values(void)
{
    width->load(&hook_leaves_wide);
}

static void do_nothing(void)
{
}

static void prepare_thread(void)
{
    static uint64_t counters[3][CC_COUNTER_SIZE / sizeof(uint64_t)];
    cc_checked_thread.errno_address = &errno;
    cc_checked_thread.counters = counters;
    overwrite_in_target(0);
}

static void inspect(const cc_checked_frame *frame)
{
    for (size_t i = 0; i < CC_CHECKED_REGISTERS; i++) {
        const cc_checked_register *each = &cc_checked_registers[i];
        if (each->keeping[frame->kind] == CC_KEPT_FOR_THE_METHOD && each->name[1] == 'm' &&
            memcmp(frame->before.words + each->word, frame->after.words + each->word,
                   each->words * sizeof(uint64_t)) != 0)
            (void)snprintf(blamed, sizeof blamed, "%s%s", each->name,
                           each->is_upper_half ? "-upper" : "");
    }
    overwrite_in_target(0);
}

static void check_checked_call(void)
{
    static const char *const parts[2][8] = {
        {"xmm0", "xmm0-upper", "ymm0-upper", "ymm0-upper", "zmm0-upper", "zmm0-upper", "zmm0-upper",
         "zmm0-upper"},
        {"xmm1", "xmm1-upper", "ymm1-upper", "ymm1-upper", "zmm1-upper", "zmm1-upper", "zmm1-upper",
         "zmm1-upper"},
    };
    cc_checked_calls =
        (cc_checked_call_table){{0, 0, (uintptr_t)do_nothing}, prepare_thread, .inspect = inspect};
    cc_checked_thread.counters = NULL;
    blamed[0] = '\0';
    assert_true(keeps(cc_checked_tailcall, width->bytes));
    assert_string_equal(blamed, "");

    cc_checked_calls.hooks[2] = (uintptr_t)leave_given_values;
    for (size_t number = 0; number < 2; number++) {
        for (size_t word = 0; word < width->bytes / 8; word++) {
            hook_leaves_wide = pattern(width->bytes);
            hook_leaves_wide.words[number][word] ^= 1;
            blamed[0] = '\0';
            assert_true(keeps(cc_checked_tailcall, width->bytes));
            assert_string_equal(blamed, parts[number][word]);
        }
    }
}

TEST(the_checked_call_names_and_puts_back_each_part)
{
    at_each_width(check_checked_call);
}

static uintptr_t helper, stub_was_to_return_to;
static bool was_needed, is_to_nest;

static void shielded_hook(uintptr_t return_address)
{
    cc_shielded_call call = cc_shield_begin();
    if (is_to_nest) {
        is_to_nest = false;
        assert_true(keeps((void (*)(void))helper, 8));
    }
    stub_was_to_return_to = return_address;
    was_needed = cc_shield_is_needed(&call);
    overwrite_in_target(0);
    cc_shield_end(&call);
}

static void check_shield(void)
{
    stubs_hook = shielded_hook;
    helper = (uintptr_t)stub_that_keeps_doubles;
    assert_false(keeps((void (*)(void))helper, 16));
    uintptr_t unshielded = stub_was_to_return_to;

    cc_shield_raise(&helper);
    cc_shield_raise(&helper);
    for (unsigned bytes = 8; bytes <= width->bytes; bytes += 8) {
        is_to_nest = bytes == width->bytes;
        assert_true(keeps((void (*)(void))helper, bytes));
        assert_int_equal(was_needed, bytes > 8);
        assert_int_equal(stub_was_to_return_to, unshielded);
    }
}

TEST(the_shield_restores_what_the_runtimes_stub_loses)
{
    at_each_width(check_shield);
}

static void (*volatile pointers[2])(void) = {do_nothing, do_nothing};

static bool change_pointers(void *count)
{
    for (size_t i = 0; i < *(size_t *)count; i++)
        pointers[i] = pointers[i] == do_nothing ? overwrite : do_nothing;
    return true;
}

TEST(the_helper_is_found_only_if_just_one_pointer_changes)
{
    for (size_t count = 0; count <= 2; count++)
        assert_ptr_equal(cc_runtime_pointer_changed_by(change_pointers, &count),
                         count == 1 ? (uintptr_t)pointers : 0);
}

TEST(a_width_needs_both_the_processor_and_the_kernel)
{
    const uint32_t sse = 0x03, avx = 0x07, avx512 = 0xe7;
    assert_int_equal(cc_vector_bytes_for(0, 0, sse), 16);
    assert_int_equal(cc_vector_bytes_for(bit_AVX, bit_AVX512F, 0), 16);
    assert_int_equal(cc_vector_bytes_for(bit_AVX, 0, sse), 16);
    assert_int_equal(cc_vector_bytes_for(bit_AVX, 0, avx512), 32);
    assert_int_equal(cc_vector_bytes_for(bit_AVX, bit_AVX512F, avx), 32);
    assert_int_equal(cc_vector_bytes_for(bit_AVX, bit_AVX512F, avx512), 64);
    unsigned by_compiler = __builtin_cpu_supports("avx") ? 32 : 16;
    assert_int_equal(cc_vector_bytes, __builtin_cpu_supports("avx512f") ? 64 : by_compiler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_width_needs_both_the_processor_and_the_kernel),
        cmocka_unit_test(the_tailcall_stub_keeps_the_whole_width),
        cmocka_unit_test(work_that_must_not_show_keeps_the_whole_width),
        cmocka_unit_test(the_checked_call_names_and_puts_back_each_part),
        cmocka_unit_test(the_shield_restores_what_the_runtimes_stub_loses),
        cmocka_unit_test(the_helper_is_found_only_if_just_one_pointer_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
