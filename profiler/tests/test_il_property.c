/* Seeded random bodies, checked against il_model, and random damage, which must never crash. */
#include "il_model.h"

#include <stdlib.h>

#include "il/signature.h"

static const cc_il_instruction probe_code[] = {
    {CC_IL_LDC_I4, 1}, {CC_IL_LDC_I8, 2}, {CC_IL_CONV_I, 0}, {CC_IL_CALLI, PROBE_SIGNATURE}};

static il_model model;
static il_model probed;

static cc_buffer listing(const cc_il_body *body)
{
    cc_buffer text = {0};
    assert_true(cc_il_print_body(body, &il_names, NULL, &text));
    return text;
}

/* The header and the code must match to the byte. The clauses may be in a smaller section. */
static void assert_matches(const cc_il_body *body, const cc_buffer *expected)
{
    cc_il_body other = il_decode(il_bytes(expected), expected->size);
    cc_buffer text = listing(&other);
    il_assert_listing(body, text.data);

    cc_buffer bytes = il_encode(body);
    size_t size = 12 + (size_t)cc_il_at(&other, CC_IL_END)->original_offset;
    assert_in_range(bytes.size, size, expected->size);
    assert_memory_equal(bytes.data, expected->data, size);
    cc_buffer_free(&bytes);
    cc_buffer_free(&text);
    cc_il_body_free(&other);
}

TEST(random_bodies_survive_a_round_trip_and_probes)
{
    for (uint64_t round = 0; round < 1000; round++) {
        uint64_t seed = round;
        il_model_generate(&model, &seed);
        cc_buffer original = il_model_assemble(&model);
        cc_il_body body = il_decode(il_bytes(&original), original.size);
        assert_matches(&body, &original);

        const cc_il_probe enter = {probe_code, il_random(&seed, 5), 1};
        const cc_il_probe leave = {probe_code, 1 + il_random(&seed, 4), 2};
        cc_il_error error;
        assert_true(cc_il_add_probes(&body, &enter, &leave, &error));
        il_model_probe(&model, &enter, &leave, &probed);
        cc_buffer expected = il_model_assemble(&probed);
        assert_matches(&body, &expected);

        cc_buffer_free(&expected);
        cc_buffer_free(&original);
        cc_il_body_free(&body);
    }
}

/* Returns whether the bytes decode. If so they must also print, encode and take probes. */
static bool exercise(const void *bytes, size_t size)
{
    uint8_t *copy = il_copy(bytes, size);
    cc_il_body body;
    cc_il_error error;
    bool decoded = cc_il_decode(copy, size, &body, &error);
    free(copy);
    assert_int_equal(decoded, error.code == CC_IL_OK);
    if (!decoded)
        return false;

    cc_buffer text = listing(&body);
    il_assert_listing(&body, text.data);
    cc_buffer_free(&text);
    const cc_il_probe probe = {probe_code, CC_LENGTH(probe_code), 0};
    assert_true(cc_il_add_probes(&body, &probe, &probe, &error));
    cc_buffer encoded = il_encode(&body);
    cc_buffer_free(&encoded);
    cc_il_body_free(&body);
    return true;
}

TEST(damaged_bodies_decode_or_are_refused)
{
    enum {
        ROUNDS = 3000
    };
    size_t decoded = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        il_model_generate(&model, &seed);
        cc_buffer bytes = il_model_assemble(&model);
        uint32_t size = (uint32_t)bytes.size;
        assert_false(exercise(bytes.data, il_random(&seed, size)));
        for (uint32_t count = 1 + il_random(&seed, 3); count > 0; count--) {
            uint32_t position = il_random(&seed, il_random(&seed, 4) ? size : 12);
            bytes.data[position] = (char)il_random(&seed, 256);
        }
        decoded += exercise(bytes.data, size);
        cc_buffer_free(&bytes);
    }
    assert_in_range(decoded, ROUNDS / 20, ROUNDS - ROUNDS / 20);
}

TEST(random_bytes_decode_or_are_refused)
{
    uint64_t seed = 1;
    size_t decoded = 0;
    for (int round = 0; round < 20000; round++) {
        uint8_t bytes[32];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)il_random(&seed, 256);
        if (round % 2) /* or few would get past the header */
            bytes[0] = TINY(il_random(&seed, 12));
        decoded += exercise(bytes, il_random(&seed, sizeof bytes + 1));
    }
    assert_in_range(decoded, 1000, 10000);
}

TEST(random_signatures_print_or_leave_no_text)
{
    bool (*const printers[])(const uint8_t *, size_t, const cc_il_metadata *, cc_buffer *) = {
        cc_il_print_parameters, cc_il_print_signature, cc_il_print_type};
    uint64_t seed = 1;
    size_t printed = 0;
    for (size_t round = 0; round < 100000; round++) {
        uint8_t bytes[24];
        /* Mostly element types and small counts, or few blobs would get past their first byte. */
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)il_random(&seed, il_random(&seed, 8) ? 0x22 : 256);
        size_t size = il_random(&seed, sizeof bytes + 1);
        uint8_t *copy = il_copy(bytes, size);
        cc_buffer text = {0};
        bool ok = printers[round % CC_LENGTH(printers)](copy, size, &il_names, &text);
        free(copy);
        assert_int_equal(ok, text.size > 0);
        printed += ok;
        cc_buffer_free(&text);
    }
    assert_in_range(printed, 10000, 90000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_bodies_survive_a_round_trip_and_probes),
        cmocka_unit_test(damaged_bodies_decode_or_are_refused),
        cmocka_unit_test(random_bytes_decode_or_are_refused),
        cmocka_unit_test(random_signatures_print_or_leave_no_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
