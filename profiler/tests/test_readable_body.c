/* The layer reads a body page by page, since the next page may be gone. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "layer/rules/il/memory.h"
#include "unit.h"

/* A fat header, four bytes of code, and a section with one finally clause. */
static const uint8_t body[] = {0x0b, 0x30, 1, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0xde, 1, 0xdc, 0x2a,
                               1,    16,   0, 0, 2, 0, 0, 0, 2, 2, 0, 1, 0,    0, 0,    0};

/* Returns where two pages meet. */
static uint8_t *seam(void)
{
    size_t page = (size_t)getpagesize();
    uint8_t *pages =
        mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    return pages + page;
}

TEST(a_body_is_read_whole_wherever_a_page_ends_in_it)
{
    uint8_t *middle = seam();
    for (size_t before = 0; before <= sizeof body; before += 4) {
        memcpy(middle - before, body, sizeof body);
        assert_int_equal(cc_readable_body(middle - before).size, sizeof body);
    }
}

TEST(a_body_ends_where_its_memory_does)
{
    uint8_t *middle = seam();
    assert_int_equal(mprotect(middle, 1, PROT_NONE), 0);
    for (size_t before = 0; before <= sizeof body; before += 4) {
        memcpy(middle - before, body, before);
        assert_int_equal(cc_readable_body(middle - before).size, before);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_is_read_whole_wherever_a_page_ends_in_it),
        cmocka_unit_test(a_body_ends_where_its_memory_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
