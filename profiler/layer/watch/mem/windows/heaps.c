#include "layer/watch/mem/windows/heaps.h"

#include <string.h>

#include "layer/watch/mem/allocator.h"

static struct {
    void *_Atomic handle;
    atomic_bool is_left_alone;
} heaps[UINT8_MAX + 1];
static cc_heap_number numbers[CC_MOST_BLOCKS];

static cc_heap_number find(const void *heap)
{
    for (size_t i = 1; i < CC_LENGTH(heaps); i++) {
        if (heaps[i].handle == heap)
            return (cc_heap_number)i;
    }
    return 0;
}

/* Threads that race may give a heap two numbers. */
static cc_heap_number find_or_add(void *heap)
{
    cc_heap_number number = heap ? find(heap) : 0;
    for (size_t i = 1; heap && number == 0 && i < CC_LENGTH(heaps); i++) {
        if (atomic_compare_exchange_strong(&heaps[i].handle, &(void *){NULL}, heap))
            number = (cc_heap_number)i;
    }
    return number;
}

cc_heap_number cc_number_for_heap(void *heap)
{
    cc_heap_number number = find_or_add(heap);
    return heaps[number].is_left_alone ? 0 : number;
}

void cc_leave_heap_alone(void *heap)
{
    heaps[find_or_add(heap)].is_left_alone = true;
}

static cc_heap_number *number_of(const void *start)
{
    const cc_block *block = cc_slot_at(start).block;
    return block && block->start == start ? &numbers[cc_block_number(block)] : NULL;
}

void *cc_heap_of(const void *block)
{
    const cc_heap_number *number = number_of(block);
    return number ? heaps[*number].handle : NULL;
}

cc_heap_number cc_move_to_heap(const void *block, cc_heap_number number)
{
    cc_heap_number *place = number_of(block), before = place ? *place : 0;
    if (place)
        *place = number;
    return before;
}

void cc_heap_ends(void *heap)
{
    for (cc_heap_number number; heap && (number = find(heap)) != 0; heaps[number].handle = NULL) {
        cc_heap_number *end = numbers + cc_block_limit();
        for (cc_heap_number *at = numbers; (at = memchr(at, number, (size_t)(end - at))); at++) {
            *at = 0;
            cc_deallocate(cc_block_numbered((uint32_t)(at - numbers))->start, "HeapDestroy()");
        }
        heaps[number].is_left_alone = false;
    }
}
