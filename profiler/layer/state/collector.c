#include "layer/state/collector.h"

#include "asm/constant_function.h"
#include "base/map.h"
#include "layer/core/part.h"
#include "layer/state/mask.h"
#include "layer/state/suspension.h"
#include "os/thread.h"

enum {
    OLDEST_GENERATION = 2,
    PINNED_HANDLE = 3,
    PIN_BITS = 16,
};

static _Atomic cc_collector_state collection;

static cc_lock pins_lock = CC_LOCK_INITIALIZER;
static cc_map pinned_objects;           /* by handle */
static atomic_uint pins[1 << PIN_BITS]; /* how many of them have each hash */

/* A whole walk hands every live ObjectID over again, so any other is known to be stale. */
static atomic_bool walk_began, walk_was_cut;
static atomic_bool moves_came, moves_were_used;

cc_collector_state cc_collector_now(void)
{
    return cc_subject_holds_suspension() ? CC_COLLECTOR_STOPPED : collection;
}

static atomic_uint *pins_of(ObjectID object)
{
    return &pins[object * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PIN_BITS)];
}

bool cc_is_pinned_by_subject(ObjectID object)
{
    return *pins_of(object) > 0;
}

bool cc_subject_may_follow_moves(void)
{
    return (cc_subject_mask() & COR_PRF_MONITOR_GC) && !(walk_began && !walk_was_cut) &&
           !(moves_came && !moves_were_used);
}

static void note_started(cc_call *started)
{
    const BOOL *collected = (const BOOL *)started->arguments[1];
    bool is_full = cc_value_count(started, 1) > OLDEST_GENERATION && collected[OLDEST_GENERATION];
    /* Only a full collection can run in the background, and MONITOR_GC turns that off. */
    bool may_be_background = is_full && !(cc_subject_mask() & COR_PRF_MONITOR_GC);
    collection = may_be_background ? CC_COLLECTOR_AT_WORK : CC_COLLECTOR_ALONE;
    walk_began = walk_was_cut = false;
}

/* Every object is in its new place by the time the roots are reported. */
static void note_at_rest(cc_call *callback)
{
    (void)callback;
    if (collection != CC_COLLECTOR_STOPPED)
        collection = CC_COLLECTOR_STOPPED;
}

static void note_app_may_run(cc_call *callback)
{
    (void)callback;
    collection = CC_COLLECTOR_FREE;
}

static void note_walked(cc_call *references)
{
    if (!walk_began)
        walk_began = true;
    if (FAILED(cc_result_of(references)))
        walk_was_cut = true;
}

static void note_moves(cc_call *moved)
{
    if (!moves_were_used && cc_is_implemented(moved) && !cc_is_constant_function(moved->site))
        moves_were_used = true;
    moves_came = true;
}

static void note_pinned(cc_call *request)
{
    if (FAILED(cc_result_of(request)) || (uint32_t)request->arguments[1] != PINNED_HANDLE)
        return;
    cc_lock_take(&pins_lock);
    cc_map_put(&pinned_objects, cc_value_at(request, 2, 0), request->arguments[0]);
    ++*pins_of(request->arguments[0]);
    cc_lock_drop(&pins_lock);
}

static void note_unpinned(cc_call *request)
{
    ObjectHandleID handle = request->arguments[0];
    ObjectID object = handle ? cc_map_get(&pinned_objects, handle) : 0;
    if (object == 0)
        return;
    cc_lock_take(&pins_lock);
    cc_map_put(&pinned_objects, handle, 0);
    --*pins_of(object);
    cc_lock_drop(&pins_lock);
}

static void forget(void)
{
    collection = CC_COLLECTOR_FREE;
    walk_began = walk_was_cut = moves_came = moves_were_used = false;
    cc_map_free(&pinned_objects);
    for (size_t i = 0; i < CC_LENGTH(pins); i++) {
        if (pins[i] > 0) /* so that pages that were never used stay untouched */
            pins[i] = 0;
    }
}

static const cc_observer observers[] = {
    {CC_FORWARD, note_unpinned, CC_ONLY(CC_API_Info_DestroyHandle)},
    {CC_NOTE_RESULT, note_pinned, CC_ONLY(CC_API_Info_CreateHandle)},
    {CC_NOTE_CALLBACK, note_at_rest,
     CC_ONLY(CC_ON_RootReferences2, CC_ON_RootReferences, CC_ON_GarbageCollectionFinished)},
    {CC_NOTE_CALLBACK, note_app_may_run, CC_ONLY(CC_ON_RuntimeResumeStarted)},
    {CC_SUBJECT_RETURNED, note_walked, CC_ONLY(CC_ON_ObjectReferences)},
    {CC_SUBJECT_RETURNED, note_moves, CC_ONLY(CC_ON_MovedReferences2, CC_ON_MovedReferences)},
    {CC_NOTE_EFFECTS, note_started, CC_ONLY(CC_ON_GarbageCollectionStarted)},
    {CC_NOTE_EFFECTS, note_app_may_run, CC_ONLY(CC_ON_GarbageCollectionFinished)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
