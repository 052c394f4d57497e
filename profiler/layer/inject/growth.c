/* A list grows between the call that asks for its size and the call that fills an array of just
 * that size. Each call site meets this once for each chain of callers, and a subject that tries
 * again gets the whole list.
 *
 * The layer adds one entry that is harmless to use: an empty range above the others, or the latest
 * code address again. The entry stays, as a real one would, and a heap range until the next
 * collection. A ReJITID cannot be made up, so there the call is held until a real one appears. */
#include "base/hash.h"
#include "base/map.h"
#include "layer/core/thread.h"
#include "layer/inject/callers.h"
#include "layer/inject/causes/history.h"
#include "layer/inject/causes/table.h"
#include "layer/inject/injector.h"
#include "layer/inject/sites.h"
#include "layer/state/hold.h"

enum {
    REJIT_MILLISECONDS = 1000,
    POLL_MICROSECONDS = 1000,
};

/* Each of the methods ends with these, after any that say which list is meant. */
typedef struct sizing {
    uint32_t room;
    uint32_t *count;
    void *array;
} sizing;

static const cc_failure *chosen;
static cc_lock adding = CC_LOCK_INITIALIZER;
static cc_map entries_added; /* by list_of */
static cc_map origins_struck;
static atomic_uint collections;

/* The latest size that this thread was told. */
static CC_THREAD_LOCAL struct {
    uint64_t list;
    uint32_t count;
} told;
/* The list that has grown, until this thread has read all of it. */
static CC_THREAD_LOCAL uint64_t outgrown;

static int room_index(const cc_call *request)
{
    return cc_method_of(request)->parameter_count - 3;
}

static sizing sizing_of(const cc_call *request)
{
    const uintptr_t *last = &request->arguments[room_index(request)];
    return (sizing){(uint32_t)last[0], (uint32_t *)last[1], (void *)last[2]};
}

static uint64_t list_of(const cc_call *request)
{
    uint64_t age = request->activity == CC_API_Info_GetGenerationBounds ? collections : 0;
    uint64_t hash = CC_HASH_START ^ (age << 16 | request->activity);
    return cc_hash(hash, request->arguments, (size_t)room_index(request) * sizeof(uintptr_t)) | 1;
}

static void note_size(const cc_failure *row, const cc_call *request)
{
    HRESULT result = cc_result_of(request);
    const uint32_t *count = sizing_of(request).count;
    told.list = count && (SUCCEEDED(result) || result == row->result) ? list_of(request) : 0;
    told.count = told.list ? *count : 0;
    if (told.list == outgrown && told.count <= sizing_of(request).room)
        outgrown = 0;
}

static bool has_no_room_to_spare(const cc_call *request)
{
    sizing given = sizing_of(request);
    return given.array && given.room > 0 && given.room == told.count &&
           told.list == list_of(request);
}

static void count_collection(cc_point point, const cc_call *call)
{
    if (point == CC_CALLBACK_ARRIVES && call->activity == CC_ON_GarbageCollectionStarted)
        collections++;
}

static void note_opening(cc_point point, const cc_call *call)
{
    static cc_openings openings = {.kind = "growth"};
    count_collection(point, call);
    bool may_list = (point == CC_REQUEST_CHECKED || point == CC_REQUEST_LEAVES) &&
                    cc_is_info_call(call) && cc_method_of(call)->parameter_count >= 3;
    const cc_failure *row = may_list ? cc_find_failure("growth", call->activity, NULL) : NULL;
    if (row && point == CC_REQUEST_LEAVES)
        note_size(row, call);
    else if (row && has_no_room_to_spare(call) && cc_failure_fits(row, call))
        cc_count_opening(&openings, call->activity);
}

/* Asks the runtime about the request's list, with another array. */
static HRESULT ask(const cc_call *request, sizing own)
{
    uintptr_t arguments[CC_MAX_ARGUMENTS];
    memcpy(arguments, request->arguments, sizeof arguments);
    uintptr_t *last = &arguments[room_index(request)];
    last[0] = own.room, last[1] = (uintptr_t)own.count, last[2] = (uintptr_t)own.array;
    return chosen->ask(request->target, arguments);
}

static size_t entry_size(void)
{
    if (chosen->activity == CC_API_Info_GetGenerationBounds)
        return sizeof(COR_PRF_GC_GENERATION_RANGE);
    return chosen->activity == CC_API_Info_GetNonGCHeapBounds ? sizeof(COR_PRF_NONGC_HEAP_RANGE)
                                                              : sizeof(CodeAddress);
}

/* False if the runtime refuses, or has no entries. */
static bool read_list(const cc_call *request, cc_buffer *list)
{
    uint32_t room = 0, count = 0;
    HRESULT result = ask(request, (sizing){0, &count, NULL});
    while (count > room && (SUCCEEDED(result) || result == chosen->result)) {
        room = count;
        cc_buffer_truncate(list, 0);
        void *array = cc_buffer_extend(list, room * entry_size());
        result = array ? ask(request, (sizing){room, &count, array}) : E_OUTOFMEMORY;
    }
    cc_buffer_truncate(list, SUCCEEDED(result) ? count * entry_size() : 0);
    return list->size > 0;
}

/* Both kinds of range end with a start, a length and a reserved size. */
static void add_entry(cc_buffer *list)
{
    if (chosen->activity == CC_API_Info_GetNativeCodeStartAddresses) {
        CodeAddress latest = CC_ITEMS(list, CodeAddress)[CC_COUNT(list, CodeAddress) - 1];
        cc_buffer_append(list, &latest, sizeof latest);
        return;
    }
    COR_PRF_NONGC_HEAP_RANGE each, highest = {0};
    for (size_t end = entry_size(); end <= list->size; end += entry_size()) {
        memcpy(&each, list->data + end - sizeof each, sizeof each);
        highest = each.start > highest.start ? each : highest;
    }
    COR_PRF_GC_GENERATION_RANGE added = {.start = highest.start + highest.reserved,
                                         .reserved = highest.reserved};
    cc_buffer_append(list, (const char *)(&added + 1) - entry_size(), entry_size());
}

/* GetNativeCodeStartAddresses writes nothing to a short array, and the others as much as fits. */
static void answer(cc_call *request, const cc_buffer *list)
{
    sizing given = sizing_of(request);
    uint32_t count = (uint32_t)(list->size / entry_size());
    HRESULT result = given.array && given.room < count ? chosen->result : S_OK;
    if (given.array && SUCCEEDED(result))
        memcpy(given.array, list->data, (given.room < count ? given.room : count) * entry_size());
    if (given.count)
        *given.count = count;
    cc_withhold(request, result);
}

static void fire(void)
{
    outgrown = told.list;
    cc_inject_fired("the list of %s grew after its size was asked",
                    cc_activity_name(chosen->activity));
}

/* The request's site, with its callers. */
static uint64_t origin_of(const cc_call *request)
{
    cc_callers callers;
    cc_callers_of(request, &callers);
    return cc_mix(cc_callers_hash(&callers, CC_MOST_CALLERS), cc_site_of(request));
}

/* Call it inside cc_work_begin. */
static bool is_due(const cc_call *request)
{
    if (!has_no_room_to_spare(request) || told.list == outgrown ||
        cc_map_get(&origins_struck, origin_of(request)))
        return false;
    bool fits = cc_failure_fits(chosen, request);
    if (!fits)
        cc_count_ruled_out();
    return fits;
}

static void answer_with_more(cc_call *request)
{
    uint64_t key = list_of(request);
    if (is_due(request)) {
        fire();
        uint64_t origin = origin_of(request);
        cc_lock_take(&adding);
        cc_map_put(&origins_struck, origin, true);
        cc_map_put(&entries_added, key, cc_map_get(&entries_added, key) + 1);
        cc_lock_drop(&adding);
    }
    uint64_t added = cc_map_get(&entries_added, key);
    cc_buffer list = {0};
    if (added > 0 && cc_info() && read_list(request, &list)) {
        while (added-- > 0 && !list.failed)
            add_entry(&list);
        if (!list.failed)
            answer(request, &list);
    }
    cc_buffer_free(&list);
}

static bool is_still_to_grow(const cc_call *request, bool is_first_look)
{
    cc_visit visit;
    if (!cc_work_begin(&visit))
        return false;
    uint32_t count = 0;
    bool may_grow = is_first_look ? is_due(request) : cc_info() != NULL;
    may_grow = may_grow && SUCCEEDED(ask(request, (sizing){0, &count, NULL}));
    cc_work_end(visit);
    return may_grow && count <= sizing_of(request).room;
}

static void await_version(const cc_call *request)
{
    uint64_t end = cc_nanoseconds() + REJIT_MILLISECONDS * UINT64_C(1000000);
    for (bool first = true; cc_may_hold() && cc_nanoseconds() < end; first = false) {
        if (!is_still_to_grow(request, first))
            return;
        cc_hold_for(POLL_MICROSECONDS);
    }
}

static void strike(cc_point point, cc_call *request)
{
    bool is_real = request->activity == CC_API_Info_GetReJITIDs;
    if (point == CC_REQUEST_ARRIVES && is_real) {
        await_version(request);
    } else if (point == CC_REQUEST_CHECKED && !is_real) {
        answer_with_more(request);
    } else if (point == CC_REQUEST_LEAVES) {
        if (is_real && has_no_room_to_spare(request) && cc_result_of(request) == chosen->result)
            fire();
        note_size(chosen, request);
    }
}

static void at(cc_point point, cc_call *call)
{
    count_collection(point, call);
    if (call->activity == chosen->activity)
        strike(point, call);
    cc_history_note(point, call);
}

static bool start(void)
{
    cc_activity method;
    if (cc_plan_activity("method", true, &method))
        chosen = cc_find_failure("growth", method, NULL);
    return chosen;
}

CC_REGISTER_INJECTOR("growth", start, .at = at, .note_opening = note_opening)
