#include "layer/watch/mem/counted.h"

#include <stdatomic.h>

#include "layer/watch/mem/census.h"

enum {
    ENTRIES = 1 << 22,
    MOST_PROBES = 16
};

typedef struct entry {
    void *_Atomic block;
    size_t size;
    cc_stack stack;
} entry;

static entry entries[ENTRIES];

/* Neighbouring blocks get neighbouring entries, so that few pages are touched. */
static entry *probe(const void *block, size_t step)
{
    uintptr_t address = (uintptr_t)block;
    return &entries[((address >> 4) + (address >> 26) * 0x9e3779b1 + step) % ENTRIES];
}

void *cc_count_block(void *block, size_t size)
{
    for (size_t i = 0; block && i < MOST_PROBES; i++) {
        entry *each = probe(block, i);
        if (atomic_compare_exchange_strong(&each->block, &(void *){NULL}, block)) {
            each->size = size;
            each->stack = cc_stack_here();
            cc_census_add(each->stack, size);
            break;
        }
    }
    return block;
}

void cc_discount_block(void *block)
{
    for (size_t i = 0; block && i < MOST_PROBES; i++) {
        entry *each = probe(block, i);
        if (each->block == block) {
            cc_census_remove(each->stack, each->size);
            each->block = NULL;
            break;
        }
    }
}
