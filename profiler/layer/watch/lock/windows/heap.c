/* Stands in front of the subject's calls of the heap, which has a lock, and gives out the memory
 * of new ones. */
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/lock/windows/identity.h"
#include "layer/watch/lock/windows/stops.h"
#include "os/suspension.h"
#include "os/windows/threading/locks.h"

static CC_LASTING cc_libc_RtlAllocateHeap *next_allocate;
static CC_LASTING cc_libc_RtlReAllocateHeap *next_reallocate;
static CC_LASTING cc_libc_RtlFreeHeap *next_free;
static CC_LASTING cc_libc_HeapLock *next_lock;
static CC_LASTING cc_libc_HeapUnlock *next_unlock;

/* A sampler that locks the heap first stops no thread inside it. */
static CC_LASTING CC_THREAD_LOCAL unsigned heaps_locked;

static inline void check_use(const void *heap, const char *deed)
{
    if (cc_has_stopped_native_code() && heaps_locked == 0 && cc_is_common_heap(heap))
        cc_report_stoppers_need(CC_NEEDS_HEAP, deed);
}

static void *noted(void *block, size_t size)
{
    if (block)
        cc_note_new_memory(block, size);
    return block;
}

static void *watch_allocate(void *heap, uint32_t flags, size_t size)
{
    check_use(heap, "allocates memory");
    return noted(next_allocate(heap, flags, size), size);
}

static void *watch_reallocate(void *heap, uint32_t flags, void *block, size_t size)
{
    check_use(heap, "allocates memory");
    return noted(next_reallocate(heap, flags, block, size), size);
}

static uint32_t watch_free(void *heap, uint32_t flags, void *block)
{
    if (block)
        check_use(heap, "frees memory");
    return next_free(heap, flags, block);
}

static int watch_lock(void *heap)
{
    check_use(heap, "calls HeapLock");
    int is_locked = next_lock(heap);
    heaps_locked += is_locked && cc_is_common_heap(heap);
    return is_locked;
}

static int watch_unlock(void *heap)
{
    heaps_locked -= heaps_locked > 0 && cc_is_common_heap(heap);
    return next_unlock(heap);
}

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LOCK))
        return;
    CC_INTERCEPT_IN_LANGUAGES(RtlAllocateHeap, CC_SUBJECT_CHECK, watch_allocate, &next_allocate);
    CC_INTERCEPT_IN_LANGUAGES(RtlReAllocateHeap, CC_SUBJECT_CHECK, watch_reallocate,
                              &next_reallocate);
    CC_INTERCEPT_IN_LANGUAGES(RtlFreeHeap, CC_SUBJECT_CHECK, watch_free, &next_free);
    CC_INTERCEPT(HeapLock, CC_ANYONE_TRACK, watch_lock, &next_lock);
    CC_INTERCEPT(HeapUnlock, CC_ANYONE_TRACK, watch_unlock, &next_unlock);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
