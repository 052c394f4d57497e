/* Keeps the census of the blocks that come from Windows' heaps: all of the subject's while `mem` is
 * not watched, and otherwise those that Windows allocates for it, as SysAllocString does. */
#include "layer/watch/mem/counted.h"
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/mem/slots.h"
#include "os/windows/heaps.h"

static cc_libc_RtlAllocateHeap *next_allocate, *next_any_allocate;
static cc_libc_RtlReAllocateHeap *next_reallocate, *next_any_reallocate;
static cc_libc_RtlFreeHeap *next_free;
static cc_libc_RtlDestroyHeap *next_destroy;
static cc_libc_RtlFreeUnicodeString *next_free_wide_text, *next_free_text;

static void *counted(void *block, size_t size)
{
    return cc_is_in_arena(block) ? block : cc_count_block(block, size);
}

static void discount(void *block)
{
    if (!cc_is_in_arena(block))
        cc_discount_block(block);
}

static void *count_allocation(void *heap, uint32_t flags, size_t size)
{
    return counted(next_allocate(heap, flags, size), size);
}

static void *count_reallocation(void *heap, uint32_t flags, void *block, size_t size)
{
    return counted(next_reallocate(heap, flags, block, size), size);
}

/* If a block at this address still counts, then ntdll has freed it unseen. */
static void *discount_earlier(void *heap, uint32_t flags, size_t size)
{
    void *block = next_any_allocate(heap, flags, size);
    discount(block);
    return block;
}

static void *discount_reallocation(void *heap, uint32_t flags, void *block, size_t size)
{
    discount(block);
    void *moved = next_any_reallocate(heap, flags, block, size);
    discount(moved);
    return moved;
}

static uint32_t discount_free(void *heap, uint32_t flags, void *block)
{
    discount(block);
    return next_free(heap, flags, block);
}

static void *discount_heap(void *heap)
{
    if (heap && heap != cc_process_heap())
        cc_each_block_of(heap, discount);
    return next_destroy(heap);
}

static void discount_wide_text(cc_counted_text *text)
{
    discount(text->start);
    next_free_wide_text(text);
}

static void discount_text(cc_counted_text *text)
{
    discount(text->start);
    next_free_text(text);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LEAK))
        return;
#define FOR_ANYONE(name, wrapper, next)                                                            \
    CC_INTERCEPT_EVERYWHERE(name, CC_ANYONE_TRACK, wrapper, next)
    FOR_ANYONE(RtlAllocateHeap, discount_earlier, &next_any_allocate);
    FOR_ANYONE(RtlReAllocateHeap, discount_reallocation, &next_any_reallocate);
    FOR_ANYONE(RtlFreeHeap, discount_free, &next_free);
    FOR_ANYONE(RtlDestroyHeap, discount_heap, &next_destroy);
    FOR_ANYONE(RtlFreeUnicodeString, discount_wide_text, &next_free_wide_text);
    FOR_ANYONE(RtlFreeAnsiString, discount_text, &next_free_text);
    CC_INTERCEPT(RtlAllocateHeap, CC_SUBJECT_TRACK, count_allocation, &next_allocate);
    CC_INTERCEPT(RtlReAllocateHeap, CC_SUBJECT_TRACK, count_reallocation, &next_reallocate);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
