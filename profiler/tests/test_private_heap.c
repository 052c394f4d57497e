#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "os/private_heap.h"
#include "unit.h"

enum {
    LARGEST = 128 << 10
};

TEST(a_block_has_room_and_is_used_again)
{
    for (size_t size = 1; size <= LARGEST; size *= 3) {
        void *block = cc_private_take(size);
        assert_in_range(cc_private_size(block), size, 2 * size + 16);
        assert_int_equal((uintptr_t)block % 16, 0);
        memset(block, 0xff, size);
        cc_private_give_back(block);
        assert_ptr_equal(cc_private_take(size), block);
        assert_ptr_not_equal(cc_private_take(size), block);
    }
}

TEST(other_memory_is_told_apart)
{
    void *other = calloc(1, 16);
    assert_int_equal(cc_private_size(other), 0);
    assert_int_equal(cc_private_size(NULL), 0);
    free(other);
}

TEST(a_large_block_is_zeroed_and_told_apart)
{
    char *block = cc_private_take_zeroed(5 * (size_t)LARGEST);
    assert_int_equal(cc_private_size(block), 8 * (size_t)LARGEST);
    assert_int_equal(block[5 * LARGEST - 1], 0);
    memset(block, 0xff, cc_private_size(block));
    assert_int_equal(cc_private_size(block + 4096), 0);
    cc_private_give_back(block);
    assert_null(cc_private_take(SIZE_MAX));
}

TEST(a_full_region_is_followed_by_another)
{
    void *last = NULL;
    for (size_t taken = 0; taken < 100 << 20; taken += LARGEST) {
        last = cc_private_take(LARGEST);
        assert_int_equal(cc_private_size(last), LARGEST);
    }
    cc_private_give_back(last);
    assert_ptr_equal(cc_private_take(LARGEST), last);
}

/* Returns a block that another thread wrote to, or null. */
static void *churn(void *mark)
{
    for (int round = 0; round < 200000; round++) {
        void *volatile *blocks[3];
        for (size_t i = 0; i < CC_LENGTH(blocks); i++) {
            blocks[i] = cc_private_take(16);
            blocks[i][1] = mark;
        }
        for (size_t i = 0; i < CC_LENGTH(blocks); i++) {
            if (blocks[i][1] != mark)
                return (void *)blocks[i];
            cc_private_give_back((void *)blocks[i]);
        }
    }
    return NULL;
}

TEST(threads_never_share_a_block)
{
    pthread_t threads[4];
    for (size_t i = 0; i < CC_LENGTH(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, (void *)(i + 1)), 0);
    for (size_t i = 0; i < CC_LENGTH(threads); i++) {
        void *shared;
        pthread_join(threads[i], &shared);
        assert_null(shared);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_has_room_and_is_used_again),
        cmocka_unit_test(other_memory_is_told_apart),
        cmocka_unit_test(a_large_block_is_zeroed_and_told_apart),
        cmocka_unit_test(a_full_region_is_followed_by_another),
        cmocka_unit_test(threads_never_share_a_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
