#include "layer/state/heap.h"

#include "base/buffer.h"

/* True too if the runtime cannot say. IsFrozenObject will not do: it answers yes for any address
 * that is in none of the collector's regions, freed ones included. */
static bool may_be_frozen(ICorProfilerInfo12 *info, ObjectID address)
{
    void *newer = NULL;
    if (FAILED(CC_CALL(info, QueryInterface, &IID_ICorProfilerInfo14, &newer)))
        return true;
    ICorProfilerInfo14 *heaps = newer;
    COR_PRF_NONGC_HEAP_RANGE ranges[64];
    uint32_t count = 0;
    bool frozen = FAILED(CC_CALL(heaps, GetNonGCHeapBounds, CC_LENGTH(ranges), &count, ranges)) ||
                  count >= CC_LENGTH(ranges);
    for (uint32_t i = 0; !frozen && i < count; i++)
        frozen = address - ranges[i].start < ranges[i].reserved;
    CC_RELEASE(heaps);
    return frozen;
}

cc_heap_part cc_heap_part_at(ICorProfilerInfo12 *info, uintptr_t address)
{
    uint32_t count = 0;
    if (FAILED(CC_CALL(info, GetGenerationBounds, 0, &count, NULL)))
        return CC_HEAP_UNKNOWN;

    cc_buffer storage = {0};
    uint32_t room = 2 * count;
    COR_PRF_GC_GENERATION_RANGE *ranges = cc_buffer_extend(&storage, room * sizeof *ranges);
    bool whole = ranges && SUCCEEDED(CC_CALL(info, GetGenerationBounds, room, &count, ranges)) &&
                 count <= room;
    cc_heap_part part = whole ? CC_HEAP_OUTSIDE : CC_HEAP_UNKNOWN;
    for (uint32_t i = 0; whole && i < count; i++) {
        if (address - ranges[i].start < ranges[i].reserved)
            part = (cc_heap_part)ranges[i].generation;
    }
    cc_buffer_free(&storage);
    return part == CC_HEAP_OUTSIDE && may_be_frozen(info, address) ? CC_HEAP_FROZEN : part;
}
