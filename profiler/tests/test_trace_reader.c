/* A damaged or foreign file is refused with its cause, and never crashes the reader. */
#include <string.h>

#include "recording.h"
#include "trace/format.h"
#include "unit.h"

#define STORED TEST_DATA "/format-1.trace"

static void store(const cc_buffer *bytes)
{
    FILE *file = fopen(recording_path(), "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(cc_buffer_text(bytes), 1, bytes->size, file), bytes->size);
    assert_int_equal(fclose(file), 0);
}

/* Frees `bytes`. */
static void assert_refused(cc_buffer *bytes, const char *cause)
{
    store(bytes);
    cc_trace trace;
    assert_false(cc_trace_load(&trace, recording_path()));
    if (!strstr(trace.problem, cause))
        fail_msg("\"%s\" does not say \"%s\"", trace.problem, cause);
    cc_trace_unload(&trace);
    cc_buffer_free(bytes);
}

static cc_trace_header *header_of(const cc_buffer *bytes)
{
    return CC_ITEMS(bytes, cc_trace_header);
}

static cc_chunk_header *first_chunk(const cc_buffer *bytes, uint32_t type)
{
    char *at = bytes->data + header_of(bytes)->first_chunk;
    while (((cc_chunk_header *)at)->type != type)
        at += ((cc_chunk_header *)at)->size;
    return (cc_chunk_header *)at;
}

TEST(foreign_files_are_refused)
{
    cc_buffer bytes = {0};
    assert_refused(&bytes, "the file is empty");
    cc_buffer_puts(&bytes, "COR");
    assert_refused(&bytes, "not a corcheck trace");
    cc_buffer_printf(&bytes, "Nettrace%05000d", 0);
    assert_refused(&bytes, "not a corcheck trace");
}

TEST(a_newer_format_is_refused)
{
    cc_buffer bytes = read_file(STORED);
    header_of(&bytes)->version = CC_TRACE_VERSION + 1;
    assert_refused(&bytes, "is newer than this corcheck");
}

TEST(a_file_cut_short_or_added_to_is_refused)
{
    for (size_t size = 8; size < 16384; size += size < 64 ? 1 : 1016) {
        cc_buffer bytes = read_file(STORED);
        assert_true(size < bytes.size);
        cc_buffer_truncate(&bytes, size);
        assert_refused(&bytes, "cut short");
    }
    cc_buffer bytes = read_file(STORED);
    cc_buffer_puts(&bytes, "x");
    assert_refused(&bytes, "data after the last record");
}

TEST(a_header_that_hides_chunks_is_refused)
{
    cc_buffer bytes = read_file(STORED);
    header_of(&bytes)->length = header_of(&bytes)->first_chunk;
    assert_refused(&bytes, "data after the last record");
}

TEST(lost_records_are_noticed)
{
    cc_buffer bytes = read_file(STORED);
    cc_chunk_header *chunk = first_chunk(&bytes, CC_CHUNK_EVENTS);
    memset(chunk + 1, 0, sizeof(uint32_t));
    assert_refused(&bytes, "data after the last record");

    bytes = read_file(STORED);
    chunk = first_chunk(&bytes, CC_CHUNK_EVENTS);
    memset(chunk + 1, 0, chunk->size - sizeof *chunk);
    assert_refused(&bytes, "events are missing");
}

/* Whether the bytes load; if so, every view must get through them. */
static bool load_and_show(const cc_buffer *bytes, cc_buffer *text)
{
    store(bytes);
    cc_trace trace;
    bool loads = cc_trace_load(&trace, recording_path());
    cc_trace_unload(&trace);
    view_function *const views[] = {cc_show_canonical, cc_show_summary, cc_show_text};
    for (size_t i = 0; loads && i < CC_LENGTH(views); i++) {
        cc_buffer_free(text);
        *text = render(views[i], recording_path());
    }
    return loads;
}

static uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(state >> 33);
}

/* Steps to the record after this one; null at the end of the chunk. */
static uint32_t *next_record(uint32_t *word)
{
    do {
        word += *word & CC_TAG_MASK ? 1 : *word >> CC_RECORD_WORDS_SHIFT;
    } while (*word & CC_TAG_MASK);
    return *word ? word : NULL;
}

/* Changes a random byte of a random record, and returns the record. */
static uint32_t *damage_a_record(const cc_buffer *bytes)
{
    uint32_t type = next_random() % 4 ? CC_CHUNK_EVENTS : CC_CHUNK_NAMES;
    uint32_t *record = (uint32_t *)(first_chunk(bytes, type) + 1);
    for (uint32_t skip = next_random() % 110; skip > 0 && next_record(record); skip--)
        record = next_record(record);
    size_t size = (*record >> CC_RECORD_WORDS_SHIFT) * sizeof *record;
    size_t offset = sizeof *record + next_random() % (size - sizeof *record);
    ((uint8_t *)record)[offset] ^= (uint8_t)(1 + next_random() % 255);
    return record;
}

TEST(a_changed_byte_in_a_record_is_noticed)
{
    for (int round = 0; round < 500; round++) {
        cc_buffer bytes = read_file(STORED);
        damage_a_record(&bytes);
        assert_refused(&bytes, "wrong checksum");
    }
}

TEST(hostile_records_with_right_checksums_crash_no_view)
{
    unsigned loaded = 0;
    cc_buffer text = {0};
    for (int round = 0; round < 1500; round++) {
        cc_buffer bytes = read_file(STORED);
        uint32_t *words = damage_a_record(&bytes);
        cc_record_header record;
        memcpy(&record, words, sizeof record);
        size_t header_words = sizeof record / sizeof *words;
        record.check = cc_record_check(&record, words + header_words,
                                       (*words >> CC_RECORD_WORDS_SHIFT) - header_words);
        memcpy(words, &record, sizeof record);
        loaded += load_and_show(&bytes, &text);
        cc_buffer_free(&bytes);
    }
    cc_buffer_free(&text);
    assert_in_range(loaded, 100, 1400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(foreign_files_are_refused),
        cmocka_unit_test(a_newer_format_is_refused),
        cmocka_unit_test(a_file_cut_short_or_added_to_is_refused),
        cmocka_unit_test(a_header_that_hides_chunks_is_refused),
        cmocka_unit_test(lost_records_are_noticed),
        cmocka_unit_test(a_changed_byte_in_a_record_is_noticed),
        cmocka_unit_test(hostile_records_with_right_checksums_crash_no_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
