#include "trace/render/blocks.h"

#include "trace/spill/sort.h"

_Static_assert(sizeof(cc_block) <= CC_LARGEST_SORTED_ITEM, "blocks are sorted");

void cc_blocks_add(cc_store *store, cc_rope *list, const cc_block *block)
{
    cc_rope_append(store, list, block, sizeof *block);
}

static int compare(cc_store *store, const void *first, const void *second)
{
    const cc_block *a = first;
    const cc_block *b = second;
    int order = cc_rope_compare(store, &a->key, &b->key);
    if (order == 0)
        order = (a->rank > b->rank) - (a->rank < b->rank);
    return order ? order : cc_rope_compare(store, &a->text, &b->text);
}

void cc_blocks_drain(cc_store *store, cc_rope *list, cc_sink out)
{
    cc_block block;
    uint64_t start = cc_store_take(store, list->size), end = start;
    cc_rope_reader reader = cc_rope_open(store, list);
    for (; cc_rope_read(&reader, &block, sizeof block); end += sizeof block)
        cc_store_write(store, end, &block, sizeof block);
    cc_store_sort(store, start, (end - start) / sizeof block, sizeof block, compare);
    for (uint64_t at = start; at < end; at += sizeof block) {
        cc_store_read(store, at, &block, sizeof block);
        for (uint64_t shown = 0; shown <= block.repeats; shown++)
            cc_sink_copy(out, store, &block.text);
    }
    *list = (cc_rope){0};
}
