#include "trace/render/blocks.h"

#include <stdlib.h>
#include <string.h>

static void free_block(cc_block *block)
{
    cc_buffer_free(&block->key);
    cc_buffer_free(&block->text);
}

void cc_blocks_add(cc_buffer *list, cc_block *block)
{
    list->failed |= block->key.failed || block->text.failed;
    cc_buffer_append(list, block, sizeof *block);
    if (list->failed)
        free_block(block);
    *block = (cc_block){0};
}

static int compare(const void *first, const void *second)
{
    const cc_block *a = first;
    const cc_block *b = second;
    int order = strcmp(cc_buffer_text(&a->key), cc_buffer_text(&b->key));
    if (order == 0)
        order = (a->rank > b->rank) - (a->rank < b->rank);
    return order ? order : strcmp(cc_buffer_text(&a->text), cc_buffer_text(&b->text));
}

void cc_blocks_drain(cc_buffer *list, cc_buffer *out)
{
    cc_block *blocks = CC_ITEMS(list, cc_block);
    size_t count = CC_COUNT(list, cc_block);
    if (count > 0)
        qsort(blocks, count, sizeof *blocks, compare);
    for (size_t i = 0; i < count; i++) {
        cc_buffer_append(out, blocks[i].text.data, blocks[i].text.size);
        free_block(&blocks[i]);
    }
    out->failed |= list->failed;
    cc_buffer_free(list);
}
