#include "layer/rules/id_object.h"

#include <inttypes.h>

#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "layer/state/collector.h"
#include "layer/state/heap.h"

static bool is_being_told_of_moves(void)
{
    const cc_call *callback = cc_current_callback();
    return callback && (callback->activity == CC_ON_MovedReferences ||
                        callback->activity == CC_ON_MovedReferences2);
}

/* The runtime looks the address up among the heap's regions, and does not read the object. */
static bool only_locates(const cc_call *request)
{
    return request->activity == CC_API_Info_GetObjectGeneration;
}

/* The heap walk names so many addresses that a new object, which the subject found in a field or an
 * argument, can easily have one of them. There are no new objects until the collection is over. */
static bool may_be_another(const cc_object_entry *object)
{
    return object->born.activity == CC_ON_ObjectReferences &&
           cc_collector_now() != CC_COLLECTOR_STOPPED;
}

static void check_kept(cc_call *request, const cc_object_entry *object)
{
    ICorProfilerInfo12 *info = cc_info();
    cc_moment collection;
    /* During a collection the bounds are those from before it. */
    if (!info || !cc_collected_since(object, 0, &collection) || cc_collection_in_progress() ||
        cc_is_pinned_by_subject(object->id))
        return;
    cc_heap_part part = cc_heap_part_at(info, object->id);
    /* What is in a generation now may have been moved there from the one below. */
    unsigned below = part > CC_HEAP_OLDEST ? CC_HEAP_OLDEST : part - (part > 0);
    bool may_have_moved = part < CC_HEAP_PINNED && cc_collected_since(object, below, &collection);

    cc_buffer history = {0};
    cc_buffer_printf(&history, "0x%" PRIxPTR " is the ObjectID", object->id);
    cc_append_moment(&history, "born", object->born);
    cc_append_moment(&history, "the collection began", collection);
    uint64_t culprit = cc_misused_here(object->id);
    if (part == CC_HEAP_OUTSIDE && !only_locates(request))
        cc_refuse_call(
            request,
            (cc_finding){CC_RULE_id_object_gone, .history = history.data, .culprit = culprit},
            "%s was given an ObjectID from before a collection that freed its memory",
            cc_call_name(request));
    else if (part == CC_HEAP_OUTSIDE ||
             (may_have_moved && !cc_subject_may_follow_moves() && !may_be_another(object)))
        cc_report((cc_finding){CC_RULE_id_object_stale, request, .history = history.data,
                               .culprit = culprit},
                  "%s was given an ObjectID from before a collection", cc_call_name(request));
    cc_buffer_free(&history);
}

void cc_check_object(cc_call *request, const cc_object_entry *object)
{
    /* A frozen object never moves, so its old address gives the right answer. */
    if (request->activity == CC_API_Info_IsFrozenObject)
        return;
    cc_checked(CC_RULE_id_object_moving);
    if (is_being_told_of_moves() && !only_locates(request)) {
        cc_refuse_call(request,
                       (cc_finding){CC_RULE_id_object_moving,
                                    .culprit = cc_misused_here(CC_RULE_id_object_moving)},
                       "%s was called while objects are being moved", cc_call_name(request));
    } else if (object) {
        cc_checked(CC_RULE_id_object_gone);
        cc_checked(CC_RULE_id_object_stale);
        check_kept(request, object);
    }
}
