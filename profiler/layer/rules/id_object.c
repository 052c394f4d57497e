#include "layer/rules/id_object.h"

#include <inttypes.h>

#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/mask.h"

enum {
    OLDEST_GENERATION = 2,
    PINNED_HEAP = 4,
    NOT_IN_HEAP,
    CANNOT_TELL,
};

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

/* The generation whose memory, used or not, has this address. */
static unsigned generation_at(ICorProfilerInfo12 *info, ObjectID address)
{
    uint32_t count = 0;
    if (FAILED(CC_CALL(info, GetGenerationBounds, 0, &count, NULL)))
        return CANNOT_TELL;

    cc_buffer storage = {0};
    uint32_t room = 2 * count;
    COR_PRF_GC_GENERATION_RANGE *ranges = cc_buffer_extend(&storage, room * sizeof *ranges);
    bool whole = ranges && SUCCEEDED(CC_CALL(info, GetGenerationBounds, room, &count, ranges)) &&
                 count <= room;
    unsigned generation = whole ? NOT_IN_HEAP : CANNOT_TELL;
    for (uint32_t i = 0; whole && i < count; i++) {
        if (address - ranges[i].start < ranges[i].reserved)
            generation = ranges[i].generation;
    }
    cc_buffer_free(&storage);
    return generation == NOT_IN_HEAP && may_be_frozen(info, address) ? PINNED_HEAP : generation;
}

static bool is_being_told_of_moves(void)
{
    const cc_call *callback = cc_current_callback();
    return callback && (callback->activity == CC_ON_MovedReferences ||
                        callback->activity == CC_ON_MovedReferences2);
}

static void check_kept(cc_call *request, const cc_object_entry *object)
{
    ICorProfilerInfo12 *info = cc_info();
    cc_moment collection;
    /* During a collection the bounds are those from before it. */
    if (!info || !cc_collected_since(object, 0, &collection) || cc_collection_in_progress())
        return;
    unsigned generation = generation_at(info, object->id);
    /* What is in a generation now may have been moved there from the one below. */
    unsigned below =
        generation > OLDEST_GENERATION ? OLDEST_GENERATION : generation - (generation > 0);
    bool may_have_moved =
        generation < PINNED_HEAP && cc_collected_since(object, below, &collection);

    cc_buffer history = {0};
    cc_buffer_printf(&history, "0x%" PRIxPTR " is the ObjectID", object->id);
    cc_append_moment(&history, "born", object->born);
    cc_append_moment(&history, "the collection began", collection);
    if (generation == NOT_IN_HEAP)
        cc_refuse_call(request, (cc_finding){CC_RULE_id_object_gone, .history = history.data},
                       "%s was given an ObjectID from before a collection that freed its memory",
                       cc_call_name(request));
    /* A subject that is told of moves may know that this object stayed. */
    else if (may_have_moved && !(cc_subject_mask() & COR_PRF_MONITOR_GC))
        cc_report((cc_finding){CC_RULE_id_object_stale, request, .history = history.data},
                  "%s was given an ObjectID from before a collection", cc_call_name(request));
    cc_buffer_free(&history);
}

void cc_check_object(cc_call *request, const cc_object_entry *object)
{
    /* These two only compare the address with the heap's bounds, which is how one finds out. */
    if (request->activity == CC_API_Info_IsFrozenObject ||
        request->activity == CC_API_Info_GetObjectGeneration)
        return;
    cc_checked(CC_RULE_id_object_moving);
    if (is_being_told_of_moves()) {
        cc_refuse_call(request, (cc_finding){.rule = CC_RULE_id_object_moving},
                       "%s was called while objects are being moved", cc_call_name(request));
    } else if (object) {
        cc_checked(CC_RULE_id_object_gone);
        cc_checked(CC_RULE_id_object_stale);
        check_kept(request, object);
    }
}
