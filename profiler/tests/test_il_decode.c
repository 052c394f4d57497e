/* Decoding: what well-formed bytes become, and the cause given for each way to be malformed. */
#include "il_support.h"

#include <stdlib.h>

/* Checks the listing, and that the body encodes to the bytes that it came from. */
static void check(const char *listing, const uint8_t *bytes, size_t size)
{
    cc_il_body body = il_decode(bytes, size);
    il_assert_listing(&body, listing);
    il_assert_bytes(&body, bytes, size);
    cc_il_body_free(&body);
}

/* For bytes that the encoder would write another way. */
static void check_listing(const char *listing, const uint8_t *bytes, size_t size)
{
    cc_il_body body = il_decode(bytes, size);
    il_assert_listing(&body, listing);
    cc_il_body_free(&body);
}

static void refuse(const char *cause, const uint8_t *bytes, size_t size)
{
    uint8_t *copy = il_copy(bytes, size);
    cc_il_body body;
    cc_il_error error;
    bool ok = cc_il_decode(copy, size, &body, &error);
    free(copy);
    assert_false(ok);
    assert_null(body.nodes.data);
    il_assert_error(error, cause);
}

TEST(headers)
{
    check(".header tiny size=1 maxstack=8\nIL_0000: ret", BYTES(TINY(1), 0x2a));
    check(".header fat size=1 maxstack=0\nIL_0000: ret", BYTES(FAT(0, 0, 1, 0), 0x2a));
    check(".header fat size=1 maxstack=65535 locals=(int32) init\nIL_0000: ret",
          BYTES(FAT(INIT_LOCALS, 65535, 1, LOCALS), 0x2a));
    check_listing(".header fat size=1 maxstack=1\nIL_0000: ret",
                  BYTES(U16(0x4003), U16(1), U32(1), U32(0), U32(0xffffffff), 0x2a));
    check_listing(".header tiny size=1 maxstack=8\nIL_0000: ret", BYTES(TINY(1), 0x2a, 0xff));
}

TEST(numbers_and_indexes)
{
    check(".header tiny size=45 maxstack=8\n"
          "IL_0000: ldc.i4.s -128\n"
          "IL_0002: ldc.i4 -2\n"
          "IL_0007: ldc.i8 -9223372036854775807\n"
          "IL_0010: ldc.r4 1.5\n"
          "IL_0015: ldc.r8 0.10000000000000001\n"
          "IL_001e: ldarg.s 255\n"
          "IL_0020: stloc.s 200\n"
          "IL_0022: ldarga 65535\n"
          "IL_0026: ldloc 1200\n"
          "IL_002a: unaligned. 4",
          BYTES(TINY(45), 0x1f, 0x80, 0x20, U32(-2), 0x21, U32(1), U32(0x80000000), 0x22,
                U32(0x3fc00000), 0x23, U32(0x9999999a), U32(0x3fb99999), 0x0e, 255, 0x13, 200, 0xfe,
                0x0a, U16(65535), 0xfe, 0x0c, U16(1200), 0xfe, 0x12, 4));
}

TEST(tokens)
{
    check(".header tiny size=30 maxstack=8\n"
          "IL_0000: ldstr \"hello\"\n"
          "IL_0005: call App.Work\n"
          "IL_000a: ldsfld App.count\n"
          "IL_000f: box Pair\n"
          "IL_0014: calli void(int32)\n"
          "IL_0019: ldtoken 0xfe000009",
          BYTES(TINY(30), 0x72, U32(GREETING), 0x28, U32(WORK), 0x7e, U32(FIELD), 0x8c, U32(PAIR),
                0x29, U32(PROBE_SIGNATURE), 0xd0, U32(0xfe000009)));
}

TEST(a_constant_prints_as_its_label)
{
    cc_il_body body =
        il_decode(BYTES(TINY(23), 0x21, U32(7), U32(0), 0x21, U32(7), U32(1), 0x20, U32(7)));
    cc_buffer text = {0};
    assert_true(cc_il_print_body(&body, NULL, &(cc_il_constant){7, "<probe>"}, &text));
    assert_string_equal(text.data, ".header tiny size=23 maxstack=8\n"
                                   "IL_0000: ldc.i8 <probe>\n"
                                   "IL_0009: ldc.i8 4294967303\n"
                                   "IL_0012: ldc.i4 7");
    cc_buffer_free(&text);
    cc_il_body_free(&body);
}

TEST(branches_and_switches)
{
    check(".header tiny size=32 maxstack=8\n"
          "IL_0000: br.s IL_0000\n"
          "IL_0002: brtrue IL_001f\n"
          "IL_0007: switch (IL_0000, IL_0018, IL_001f)\n"
          "IL_0018: switch ()\n"
          "IL_001d: leave.s IL_0002\n"
          "IL_001f: ret",
          BYTES(TINY(32), 0x2b, 0xfe, 0x3a, U32(24), 0x45, U32(3), U32(-24), U32(0), U32(7), 0x45,
                U32(0), 0xde, 0xe3, 0x2a));
}

#define THREE_NOPS FAT(SECTIONS, 1, 3, 0), 0, 0, 0, 0 /* the last byte is padding */
#define THREE_NOPS_LISTING                                                                         \
    ".header fat size=3 maxstack=1\nIL_0000: nop\nIL_0001: nop\nIL_0002: nop\n"

TEST(every_kind_of_clause_in_every_kind_of_section)
{
    const char *listing =
        THREE_NOPS_LISTING ".try IL_0000 to IL_0001 catch Exception handler IL_0001 to IL_0002\n"
                           ".try IL_0000 to IL_0001 filter IL_0001 handler IL_0002 to IL_0003\n"
                           ".try IL_0000 to IL_0002 finally handler IL_0002 to IL_0003\n"
                           ".try IL_0002 to IL_0003 fault handler IL_0000 to IL_0002";
    check(listing, BYTES(THREE_NOPS, SMALL_SECTION(4), SMALL_CLAUSE(0, 0, 1, 1, 1, EXCEPTION),
                         SMALL_CLAUSE(1, 0, 1, 2, 1, 1), SMALL_CLAUSE(2, 0, 2, 2, 1, 0),
                         SMALL_CLAUSE(4, 2, 1, 0, 2, 0)));
    check_listing(listing, BYTES(THREE_NOPS, FAT_SECTION(4), FAT_CLAUSE(0, 0, 1, 1, 1, EXCEPTION),
                                 FAT_CLAUSE(1, 0, 1, 2, 1, 1), FAT_CLAUSE(2, 0, 2, 2, 1, 0),
                                 FAT_CLAUSE(4, 2, 1, 0, 2, 0)));
}

TEST(chained_sections_are_joined)
{
    /* Small clauses, five bytes of another kind with their padding, then fat clauses. */
    check_listing(THREE_NOPS_LISTING ".try IL_0000 to IL_0001 finally handler IL_0001 to IL_0002\n"
                                     ".try IL_0000 to IL_0002 fault handler IL_0002 to IL_0003",
                  BYTES(THREE_NOPS, 0x81, 16, 0, 0, SMALL_CLAUSE(2, 0, 1, 1, 1, 0), 0x82, 5, 0, 0,
                        0xff, 0, 0, 0, FAT_SECTION(1), FAT_CLAUSE(4, 0, 2, 2, 1, 0)));
}

TEST(a_section_size_may_leave_out_its_header)
{
    check_listing(THREE_NOPS_LISTING ".try IL_0000 to IL_0001 finally handler IL_0001 to IL_0002",
                  BYTES(THREE_NOPS, 0x01, 12, 0, 0, SMALL_CLAUSE(2, 0, 1, 1, 1, 0)));
}

TEST(malformed_headers)
{
    refuse("the header is cut short at byte 0", NULL, 0);
    refuse("the header is cut short at byte 8", BYTES(U16(0x3003), U16(1), U32(1)));
    refuse("the header is cut short at byte 13", BYTES(U16(0xf003), U16(1), U32(1), U32(0), 0x2a));
    refuse("the header is neither tiny nor fat at byte 0", BYTES(0x04, 0x2a));
    refuse("the header is neither tiny nor fat at byte 0", BYTES(FAT(0x4, 1, 1, 0), 0x2a));
    refuse("the fat header claims fewer than 12 bytes at byte 1",
           BYTES(U16(0x2003), U16(1), U32(1), U32(0), 0x2a));
    refuse("the body has no instructions", BYTES(TINY(0)));
    refuse("the code is shorter than the header says at byte 2", BYTES(TINY(2), 0x2a));
    refuse("the code is shorter than the header says at byte 13",
           BYTES(FAT(0, 1, 0xffffffff, 0), 0x2a));
}

TEST(malformed_instructions)
{
    refuse("unknown opcode at IL_0001", BYTES(TINY(2), 0, 0x24));
    refuse("unknown opcode at IL_0001", BYTES(TINY(3), 0, 0xfe, 0x08));
    refuse("unknown opcode at IL_0001", BYTES(TINY(3), 0, 0xfe, 0x1f));

    /* Bytes after the code must not complete an instruction. */
    const char *cut = "an instruction runs past the end of the code at IL_0001";
    refuse(cut, BYTES(TINY(2), 0, 0xfe, 0x01));
    refuse(cut, BYTES(TINY(5), 0, 0x20, U32(0)));
    refuse(cut, BYTES(TINY(9), 0, 0x45, U32(1), U32(0)));
    refuse(cut, BYTES(TINY(10), 0, 0x45, U32(0x40000001), U32(0)));
}

TEST(malformed_targets)
{
    const char *outside = "a branch goes outside the code at IL_0001";
    refuse(outside, BYTES(TINY(3), 0, 0x2b, 0));
    refuse(outside, BYTES(TINY(3), 0, 0x2b, 0xfc));
    refuse(outside, BYTES(TINY(6), 0, 0x38, U32(INT32_MAX)));
    refuse(outside, BYTES(TINY(10), 0, 0x45, U32(1), U32(INT32_MIN)));

    const char *splits = "a branch goes into the middle of an instruction at IL_0001";
    refuse(splits, BYTES(TINY(3), 0, 0x2b, 0xff));
    refuse(splits, BYTES(TINY(10), 0, 0x45, U32(1), U32(-4)));
}

TEST(malformed_sections)
{
    const char *cut = "a data section is cut short at byte 16";
    refuse(cut, BYTES(FAT(SECTIONS, 1, 1, 0), 0x2a));
    refuse(cut, BYTES(THREE_NOPS, 0x01, 4, 0));
    refuse(cut, BYTES(THREE_NOPS, SMALL_SECTION(2), SMALL_CLAUSE(2, 0, 1, 1, 1, 0)));
    refuse(cut, BYTES(THREE_NOPS, U32(0xffffff42)));
    refuse("a data section is cut short at byte 20", BYTES(THREE_NOPS, 0x81, 4, 0, 0));
    refuse("a data section is smaller than its own header at byte 16",
           BYTES(THREE_NOPS, 0x82, 0, 0, 0));
}

/* nop; ldc.i4.s 0; ret */
#define WITH_CLAUSE(...)                                                                           \
    BYTES(FAT(SECTIONS, 1, 4, 0), 0, 0x1f, 0, 0x2a, FAT_SECTION(1), FAT_CLAUSE(__VA_ARGS__))

TEST(malformed_clauses)
{
    refuse("unknown kind of exception clause at IL_0001", WITH_CLAUSE(3, 1, 2, 3, 1, 0));
    refuse("an exception clause has an empty block at IL_0001", WITH_CLAUSE(2, 1, 0, 3, 1, 0));
    refuse("an exception clause splits an instruction at IL_0002", WITH_CLAUSE(2, 0, 2, 3, 1, 0));
    refuse("an exception clause splits an instruction at IL_0002", WITH_CLAUSE(1, 0, 1, 3, 1, 2));
    refuse("an exception clause reaches outside the code at IL_0005",
           WITH_CLAUSE(2, 0, 1, 3, 2, 0));
    refuse("an exception clause reaches outside the code at IL_0004",
           WITH_CLAUSE(1, 0, 1, 3, 1, 4));
    refuse("an exception clause reaches outside the code at IL_ffffffff",
           WITH_CLAUSE(2, 1, 0xffffffff, 3, 1, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers),
        cmocka_unit_test(numbers_and_indexes),
        cmocka_unit_test(tokens),
        cmocka_unit_test(a_constant_prints_as_its_label),
        cmocka_unit_test(branches_and_switches),
        cmocka_unit_test(every_kind_of_clause_in_every_kind_of_section),
        cmocka_unit_test(chained_sections_are_joined),
        cmocka_unit_test(a_section_size_may_leave_out_its_header),
        cmocka_unit_test(malformed_headers),
        cmocka_unit_test(malformed_instructions),
        cmocka_unit_test(malformed_targets),
        cmocka_unit_test(malformed_sections),
        cmocka_unit_test(malformed_clauses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
