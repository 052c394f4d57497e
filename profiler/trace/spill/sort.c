/* A merge sort. It goes depth first, so all but the last few merges work on what is in memory. */
#include "trace/spill/sort.h"

typedef struct sorting {
    cc_store *store;
    size_t size; /* of an item */
    cc_item_order *order;
    uint64_t spare; /* where the left half of a merge waits */
} sorting;

typedef struct item {
    uint64_t words[CC_LARGEST_SORTED_ITEM / sizeof(uint64_t)];
} item;

/* The arguments are offsets. */
static void merge(const sorting *work, uint64_t start, uint64_t middle, uint64_t end)
{
    cc_store *store = work->store;
    size_t size = work->size;
    item left, right;
    cc_store_read(store, middle - size, &left, size);
    cc_store_read(store, middle, &right, size);
    if (work->order(store, &left, &right) <= 0)
        return;

    uint64_t next_left = work->spare, left_end = work->spare;
    for (uint64_t at = start; at < middle; at += size, left_end += size) {
        cc_store_read(store, at, &left, size);
        cc_store_write(store, left_end, &left, size);
    }
    cc_store_read(store, next_left, &left, size);
    for (uint64_t to = start, next_right = middle; next_left < left_end; to += size) {
        bool takes_left = next_right == end || work->order(store, &left, &right) <= 0;
        item *taken = takes_left ? &left : &right;
        uint64_t *next = takes_left ? &next_left : &next_right;
        cc_store_write(store, to, taken, size);
        *next += size;
        if (*next < (takes_left ? left_end : end))
            cc_store_read(store, *next, taken, size);
    }
}

static void sort(const sorting *work, uint64_t start, uint64_t count)
{
    if (count < 2 || work->store->failed)
        return;
    uint64_t middle = start + count / 2 * work->size;
    sort(work, start, count / 2);
    sort(work, middle, count - count / 2);
    merge(work, start, middle, start + count * work->size);
}

void cc_store_sort(cc_store *store, uint64_t start, uint64_t count, size_t item_size,
                   cc_item_order *order)
{
    uint64_t spare = cc_store_take(store, count / 2 * item_size);
    sort(&(sorting){store, item_size, order, spare}, start, count);
}
