/* Sorts an array that lies in a store. Equal items keep their order. */
#pragma once

#include "trace/spill/store.h"

enum {
    CC_LARGEST_SORTED_ITEM = 128
};

typedef int cc_item_order(cc_store *store, const void *a, const void *b);

/* It takes room for half as many items again from the store. */
void cc_store_sort(cc_store *store, uint64_t start, uint64_t count, size_t item_size,
                   cc_item_order *order);
