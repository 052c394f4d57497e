#include <pthread.h>
#include <string.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/pattern.h"
#include "base/unicode.h"
#include "unit.h"

TEST(a_buffer_outgrows_borrowed_storage_and_keeps_its_text)
{
    char storage[8];
    cc_buffer buffer = cc_buffer_over(storage, sizeof storage);
    cc_buffer_puts(&buffer, "1234567");
    assert_ptr_equal(buffer.data, storage);
    cc_buffer_printf(&buffer, "%0300d", 8);
    assert_int_equal(strlen(cc_buffer_text(&buffer)), 307);
    assert_string_equal(buffer.data + 304, "008");
    cc_buffer_truncate(&buffer, 8);
    assert_string_equal(cc_buffer_text(&buffer), "12345670");
    cc_buffer_free(&buffer);
}

TEST(a_failed_allocation_is_sticky)
{
    cc_buffer buffer = {0};
    cc_buffer_puts(&buffer, "kept");
    assert_null(cc_buffer_extend(&buffer, SIZE_MAX - 2));
    cc_buffer_puts(&buffer, "lost");
    assert_true(buffer.failed);
    assert_string_equal(cc_buffer_text(&buffer), "kept");
    cc_buffer_free(&buffer);
}

enum {
    KEYS = 50000
};

static bool is_odd(uint64_t value, void *unused)
{
    (void)unused;
    return value % 2 == 1;
}

TEST(a_map_keeps_replaces_and_removes)
{
    cc_map map = {0};
    for (uint64_t i = 1; i <= KEYS; i++)
        assert_true(cc_map_put(&map, i << 12, i));
    cc_map_remove_if(&map, is_odd, NULL);
    cc_map_put(&map, 2 << 12, 0);
    cc_map_put(&map, 1 << 12, 7);
    assert_int_equal(cc_map_get(&map, 1 << 12), 7);
    assert_int_equal(cc_map_get(&map, 2 << 12), 0);
    for (uint64_t i = 3; i <= KEYS; i++)
        assert_int_equal(cc_map_get(&map, i << 12), i % 2 ? 0 : i);
    cc_map_free(&map);
}

static cc_map shared;
static _Atomic uint64_t last_put;

static void *count_wrong_answers(void *wrong)
{
    for (uint64_t key = 0; key < KEYS; key = last_put) {
        *(unsigned *)wrong += cc_map_get(&shared, key) != 3 * key;
        *(unsigned *)wrong += cc_map_get(&shared, key + KEYS + 1) != 0;
    }
    return NULL;
}

TEST(a_map_can_be_read_while_it_grows)
{
    unsigned wrong = 0;
    pthread_t reader;
    assert_int_equal(pthread_create(&reader, NULL, count_wrong_answers, &wrong), 0);
    for (uint64_t key = 1; key <= KEYS; key++) {
        cc_map_put(&shared, key, 3 * key);
        last_put = key;
    }
    assert_int_equal(pthread_join(reader, NULL), 0);
    assert_int_equal(wrong, 0);
    cc_map_free(&shared);
}

static atomic_bool churning;

static void *read_while_churning(void *wrong)
{
    while (churning)
        *(unsigned *)wrong += cc_map_get(&shared, 1) != 7;
    return NULL;
}

TEST(a_map_does_not_grow_with_the_keys_that_have_left)
{
    unsigned wrong = 0;
    pthread_t reader;
    cc_map_put(&shared, 1, 7);
    churning = true;
    assert_int_equal(pthread_create(&reader, NULL, read_while_churning, &wrong), 0);
    const void *tables[2] = {0};
    for (uint64_t key = 2; key < 200000; key++) {
        cc_map_put(&shared, key, key);
        cc_map_put(&shared, key, 0);
        if (shared.table != tables[0] && shared.table != tables[1]) {
            assert_null(tables[1]);
            tables[tables[0] != NULL] = shared.table;
        }
    }
    churning = false;
    pthread_join(reader, NULL);
    assert_int_equal(wrong, 0);
    cc_map_free(&shared);
}

TEST(utf16_survives_the_trip_through_utf8)
{
    const uint16_t units[] = {'a', 0xe9, 0x65e5, 0xd83d, 0xde00, 0xd800, 'z', 0xdc00, 0};
    cc_buffer utf8 = {0};
    cc_buffer back = {0};
    cc_append_utf16_as_utf8(&utf8, units, cc_utf16_length(units, SIZE_MAX));
    assert_string_equal(utf8.data, "a\u00e9\u65e5\U0001f600\xed\xa0\x80z\xed\xb0\x80");
    cc_append_utf8_as_utf16(&back, utf8.data);
    assert_int_equal(back.size, sizeof units);
    assert_memory_equal(back.data, units, sizeof units);
    cc_buffer_free(&utf8);
    cc_buffer_free(&back);
}

TEST(malformed_utf8_is_not_a_character)
{
    const char *malformed[] = {"\x80",         "\xc0\x80",         "\xe2\x82",
                               "\xe2\x28\xa1", "\xf4\x90\x80\x80", "\xff\x80\x80\x80"};
    for (size_t i = 0; i < CC_LENGTH(malformed); i++) {
        const char *at = malformed[i];
        assert_int_equal(cc_utf8_next(&at, at + strlen(at)), CC_NOT_A_CHARACTER);
        assert_ptr_equal(at, malformed[i] + 1);
    }
}

TEST(patterns_match_whole_names)
{
    assert_true(cc_patterns_match("A.*::M(int32[])", "A.B::M(int32[])"));
    assert_true(cc_patterns_match("other\n*::M?()", "A::M\u00e9()"));
    assert_true(cc_patterns_match("*ab*ab", "aabxabab"));
    assert_false(cc_patterns_match("A.B", "A.B::M()"));
    assert_false(cc_patterns_match("*::M??x()", "A::M\u00e9x()"));
    assert_false(cc_patterns_match(NULL, "A"));
    assert_false(cc_patterns_match("*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b",
                                   "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_outgrows_borrowed_storage_and_keeps_its_text),
        cmocka_unit_test(a_failed_allocation_is_sticky),
        cmocka_unit_test(a_map_keeps_replaces_and_removes),
        cmocka_unit_test(a_map_can_be_read_while_it_grows),
        cmocka_unit_test(a_map_does_not_grow_with_the_keys_that_have_left),
        cmocka_unit_test(utf16_survives_the_trip_through_utf8),
        cmocka_unit_test(malformed_utf8_is_not_a_character),
        cmocka_unit_test(patterns_match_whole_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
