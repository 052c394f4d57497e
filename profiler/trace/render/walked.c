#include "trace/render/walked.h"

#include "trace/spill/sort.h"

enum {
    MOST_SAMPLES = 60000
};

void cc_walked_add(cc_walked *walk, cc_walked_object object)
{
    uint64_t offset = cc_store_take(&walk->objects, sizeof object);
    cc_store_write(&walk->objects, offset, &object, sizeof object);
    walk->count++;
}

cc_walked_object cc_walked_at(cc_walked *walk, uint64_t place)
{
    cc_walked_object object;
    cc_store_read(&walk->objects, place * sizeof object, &object, sizeof object);
    return object;
}

static int by_address(cc_store *store, const void *first, const void *second)
{
    (void)store;
    const cc_walked_object *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

void cc_walked_sort(cc_walked *walk)
{
    cc_store_sort(&walk->objects, 0, walk->count, sizeof(cc_walked_object), by_address);
    walk->stride = walk->count / MOST_SAMPLES + 1;
    for (uint64_t place = 0; place < walk->count; place += walk->stride) {
        uint64_t address = cc_walked_at(walk, place).address;
        cc_buffer_append(&walk->samples, &address, sizeof address);
    }
    walk->objects.failed |= walk->samples.failed;
}

uint64_t cc_walked_find(cc_walked *walk, uint64_t address)
{
    size_t below = 0; /* how many samples are */
    for (size_t high = CC_COUNT(&walk->samples, uint64_t); below < high;) {
        size_t middle = below + (high - below) / 2;
        if (CC_ITEMS(&walk->samples, uint64_t)[middle] < address)
            below = middle + 1;
        else
            high = middle;
    }
    if (below == 0)
        return 0;
    uint64_t low = (below - 1) * walk->stride + 1, high = below * walk->stride;
    for (high = high < walk->count ? high : walk->count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (cc_walked_at(walk, middle).address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t cc_walked_class(cc_walked *walk, uint64_t address)
{
    if (address == 0)
        return 0;
    uint64_t above = address == UINT64_MAX ? walk->count : cc_walked_find(walk, address + 1);
    cc_walked_object last = above ? cc_walked_at(walk, above - 1) : (cc_walked_object){0};
    return last.address == address ? (uint32_t)last.class : 0;
}

void cc_walked_clear(cc_walked *walk)
{
    cc_store_clear(&walk->objects);
    cc_buffer_truncate(&walk->samples, 0);
    walk->count = 0;
}

bool cc_walked_free(cc_walked *walk)
{
    cc_buffer_free(&walk->samples);
    return cc_store_free(&walk->objects);
}
