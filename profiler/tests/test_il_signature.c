/* Signature blobs as text. */
#include "il_support.h"

#include <stdlib.h>
#include <string.h>

#include "il/signature.h"

typedef bool printer(const uint8_t *, size_t, const cc_il_metadata *, cc_buffer *);

/* A null `expected` means a refusal. Either way, the text that was already there must stay. */
static void check_once(printer *print, const char *expected, const uint8_t *blob, size_t size)
{
    uint8_t *copy = il_copy(blob, size);
    cc_buffer text = {0};
    cc_buffer_puts(&text, ">");
    bool ok = print(copy, size, &il_names, &text);
    free(copy);
    assert_string_equal(text.data + 1, expected ? expected : "");
    assert_int_equal(text.data[0], '>');
    assert_int_equal(ok, expected != NULL);
    cc_buffer_free(&text);
}

/* Also checks that the blob is refused when cut short at any point. */
static void check(printer *print, const char *expected, const uint8_t *blob, size_t size)
{
    check_once(print, expected, blob, size);
    while (size-- > 0)
        check_once(print, NULL, blob, size);
}

#define TYPE(expected, ...) check(cc_il_print_type, expected, BYTES(__VA_ARGS__))
#define SIGNATURE(expected, ...) check(cc_il_print_signature, expected, BYTES(__VA_ARGS__))
#define PARAMETERS(expected, ...) check(cc_il_print_parameters, expected, BYTES(__VA_ARGS__))

TEST(primitives)
{
    SIGNATURE("void(bool, char, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, "
              "float64, string, typedref, nint, nuint, object)",
              0x00, 17, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0x16, 0x18, 0x19, 0x1c);
}

TEST(named_types)
{
    TYPE("Exception", 0x12, 0x05);
    TYPE("Pair", 0x11, 0x08);
    TYPE("Spec", 0x12, 0x06);
    TYPE("0x02000fff", 0x12, 0xbf, 0xfc);
    TYPE("0x01ffffff", 0x12, 0xc3, 0xff, 0xff, 0xfd);
}

TEST(tokens_print_in_hex_without_metadata)
{
    cc_buffer text = {0};
    assert_true(cc_il_print_type(BYTES(0x12, 0x05), NULL, &text));
    assert_string_equal(text.data, "0x01000001");
    cc_buffer_free(&text);
}

TEST(arrays_and_pointers)
{
    TYPE("int32[][]", 0x1d, 0x1d, 0x08);
    TYPE("void**&", 0x10, 0x0f, 0x0f, 0x01);
    TYPE("string[,]", 0x14, 0x0e, 2, 0, 0);
    TYPE("string[,,]", 0x14, 0x0e, 3, 2, 5, 0x81, 0x00, 1, 0x7b);
    TYPE("int32[*]", 0x14, 0x08, 1, 0, 0);
}

TEST(generics)
{
    TYPE("!0", 0x13, 0);
    TYPE("!!256", 0x1e, 0x81, 0x00);
    TYPE("Pair<!0,Pair<int32,string[]>>", 0x15, 0x11, 0x08, 2, 0x13, 0, 0x15, 0x11, 0x08, 2, 0x08,
         0x1d, 0x0e);
    SIGNATURE("<int32,string>", 0x0a, 2, 0x08, 0x0e);
    SIGNATURE("instance !!1<[2]>(!!0)", 0x30, 2, 1, 0x1e, 1, 0x1e, 0);
}

TEST(function_pointers)
{
    TYPE("method void *()", 0x1b, 0x00, 0, 0x01);
    TYPE("method unmanaged cdecl int32 *(nint, bool)", 0x1b, 0x01, 2, 0x08, 0x18, 0x02);
}

TEST(a_type_handle_is_skipped)
{
    uint8_t blob[5 + sizeof(void *)] = {0x00, 2, 0x01, 0x21};
    blob[sizeof blob - 1] = 0x08;
    check(cc_il_print_parameters, "(internal, int32)", blob, sizeof blob);
}

TEST(modifiers_are_skipped)
{
    SIGNATURE("int32", 0x06, 0x1f, 0x05, 0x20, 0x08, 0x08);
    SIGNATURE("void(uint8&)", 0x00, 1, 0x20, 0x05, 0x01, 0x1f, 0x05, 0x10, 0x20, 0x05, 0x05);
}

TEST(calling_conventions)
{
    SIGNATURE("unmanaged cdecl void(int32)", 0x01, 1, 0x01, 0x08);
    SIGNATURE("unmanaged stdcall void()", 0x02, 0, 0x01);
    SIGNATURE("unmanaged thiscall void()", 0x03, 0, 0x01);
    SIGNATURE("unmanaged fastcall void()", 0x04, 0, 0x01);
    SIGNATURE("unmanaged void()", 0x09, 0, 0x01);
    SIGNATURE("instance explicit void(Pair)", 0x60, 1, 0x01, 0x12, 0x08);
    SIGNATURE("vararg void(string, ..., int32, bool)", 0x05, 3, 0x01, 0x0e, 0x41, 0x08, 0x02);
}

TEST(locals)
{
    SIGNATURE("()", 0x07, 0);
    SIGNATURE("(int32, char& pinned)", 0x07, 2, 0x08, 0x45, 0x10, 0x03);
}

TEST(parameters_leave_out_the_return_type)
{
    PARAMETERS("()", 0x00, 0, 0x01);
    PARAMETERS("(int32, string)", 0x30, 1, 2, 0x15, 0x12, 0x08, 1, 0x1e, 0, 0x08, 0x0e);
    PARAMETERS(NULL, 0x07, 1, 0x08, 0x08);
}

TEST(a_long_list_is_whole)
{
    enum {
        COUNT = 0x5000
    };
    uint8_t blob[5 + COUNT] = {0x07, 0xc0, 0x00, 0x50, 0x00};
    memset(blob + 5, 0x02, COUNT);
    cc_buffer text = {0};
    assert_true(cc_il_print_signature(blob, sizeof blob, NULL, &text));
    assert_int_equal(text.size, COUNT * strlen("bool, "));
    cc_buffer_free(&text);
}

TEST(malformed_blobs_are_refused)
{
    TYPE(NULL, 0x00);                                       /* no such element */
    TYPE(NULL, 0x17, 0x05);                                 /* nor this */
    TYPE(NULL, 0x12, 0x07);                                 /* no such table */
    TYPE(NULL, 0x12, 0xc4, 0, 0, 0);                        /* a row beyond 24 bits */
    TYPE(NULL, 0x13, 0xe0, 0, 0, 0, 0);                     /* no such number */
    TYPE(NULL, 0x15, 0x08, 0x05, 1, 0x08);                  /* a generic primitive */
    TYPE(NULL, 0x15, 0x12, 0x05, 0);                        /* no type arguments */
    TYPE(NULL, 0x14, 0x08, 0, 0, 0);                        /* rank 0 */
    TYPE(NULL, 0x14, 0x08, 33, 0, 0);                       /* rank 33 */
    TYPE(NULL, 0x14, 0x08, 1, 2, 1, 1, 0);                  /* more sizes than dimensions */
    SIGNATURE(NULL, 0x0c, 0, 0x01);                         /* no such kind */
    SIGNATURE(NULL, 0x07, 1, 0x41, 0x08);                   /* a sentinel among locals */
    SIGNATURE(NULL, 0x05, 2, 0x01, 0x41, 0x08, 0x41, 0x08); /* two sentinels */
    SIGNATURE(NULL, 0x07, 0xdf, 0xff, 0xff, 0xff, 0x08);    /* a count far beyond the blob */
}

TEST(nesting_is_limited)
{
    uint8_t blob[100000];
    memset(blob, 0x0f, sizeof blob);
    blob[sizeof blob - 1] = 0x08;
    check_once(cc_il_print_type, NULL, blob, sizeof blob);
    check_once(cc_il_print_type, NULL, blob + sizeof blob - 129, 129);

    char expected[5 + 127 + 1] = "int32";
    memset(expected + 5, '*', 127);
    check_once(cc_il_print_type, expected, blob + sizeof blob - 128, 128);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(primitives),
        cmocka_unit_test(named_types),
        cmocka_unit_test(tokens_print_in_hex_without_metadata),
        cmocka_unit_test(arrays_and_pointers),
        cmocka_unit_test(generics),
        cmocka_unit_test(function_pointers),
        cmocka_unit_test(a_type_handle_is_skipped),
        cmocka_unit_test(modifiers_are_skipped),
        cmocka_unit_test(calling_conventions),
        cmocka_unit_test(locals),
        cmocka_unit_test(parameters_leave_out_the_return_type),
        cmocka_unit_test(a_long_list_is_whole),
        cmocka_unit_test(malformed_blobs_are_refused),
        cmocka_unit_test(nesting_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
