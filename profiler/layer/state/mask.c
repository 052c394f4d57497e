#include "layer/state/mask.h"

#include <stdatomic.h>

#include "layer/core/attachment.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "log/process.h"
#include "log/record.h"

/* All of these are allowed after an attach and for a notification-only profiler, and none is
 * immutable, so they take no choice from the subject. */
#define LAYER_EVENTS                                                                               \
    (COR_PRF_MONITOR_MODULE_LOADS | COR_PRF_MONITOR_ASSEMBLY_LOADS | COR_PRF_MONITOR_THREADS |     \
     COR_PRF_HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS | COR_PRF_HIGH_BASIC_GC)

/* These show which compiled code lacks a rewrite. They cost too much to ask for in every run. */
#define COMPILATION_EVENTS (COR_PRF_MONITOR_JIT_COMPILATION | COR_PRF_MONITOR_CACHE_SEARCHES)

/* These are set only for moments. */
#define PASSING_FLAGS (COR_PRF_ENABLE_STACK_SNAPSHOT | COR_PRF_MONITOR_EXCEPTIONS)

static _Atomic COR_PRF_MONITOR subject_mask, ever_set;
static atomic_bool has_rewritten;
static atomic_int walkers; /* threads on which the layer is walking the stack */
static atomic_int exception_watchers;
static atomic_bool has_watched_collections;
static cc_origin flag_origins[64]; /* by bit */

COR_PRF_MONITOR cc_subject_mask(void)
{
    return subject_mask;
}

bool cc_subject_has_had(COR_PRF_MONITOR flags)
{
    return ever_set & flags;
}

cc_origin cc_origin_of_flag(COR_PRF_MONITOR flag)
{
    return flag_origins[__builtin_ctzll(flag)];
}

bool cc_has_watched_collections(void)
{
    return has_watched_collections;
}

static COR_PRF_MONITOR own_events(COR_PRF_MONITOR wanted)
{
    bool may_rewrite =
        has_rewritten || (wanted & (COR_PRF_ENABLE_REJIT | COR_PRF_MONITOR_JIT_COMPILATION));
    COR_PRF_MONITOR own = LAYER_EVENTS | (walkers > 0 ? COR_PRF_ENABLE_STACK_SNAPSHOT : 0) |
                          (exception_watchers > 0 ? COR_PRF_MONITOR_EXCEPTIONS : 0);
    if (!may_rewrite || cc_is_notification_only())
        return own;
    /* After an attach the runtime would refuse the whole mask for the cache searches. */
    return own | (cc_is_attached() ? COR_PRF_MONITOR_JIT_COMPILATION : COMPILATION_EVENTS);
}

/* There is no heap yet in Initialize, so only its last mask counts. */
static void note_watching(void)
{
    const cc_call *callback = cc_current_callback();
    bool watches = subject_mask & (COR_PRF_MONITOR_GC | COR_PRF_HIGH_BASIC_GC);
    if (watches || (callback && callback->activity == CC_ON_Initialize))
        has_watched_collections = watches;
}

static HRESULT ask_runtime(ICorProfilerInfo12 *info, COR_PRF_MONITOR wanted)
{
    COR_PRF_MONITOR all = wanted | own_events(wanted);
    return CC_CALL(info, SetEventMask2, (uint32_t)all, (uint32_t)(all >> 32));
}

static HRESULT set_mask(ICorProfilerInfo12 *info, COR_PRF_MONITOR wanted)
{
    /* Events may come before the call returns. */
    COR_PRF_MONITOR before = atomic_fetch_or(&subject_mask, wanted);
    HRESULT result = ask_runtime(info, wanted);
    subject_mask = SUCCEEDED(result) ? wanted : before;
    ever_set |= SUCCEEDED(result) ? wanted : 0;
    note_watching();
    cc_record_only(subject_mask);
    return result;
}

static void ask_for_own_events(cc_call *initialize)
{
    if (!initialize->withheld)
        set_mask(cc_info(), 0);
}

static void log_ready(cc_call *initialize)
{
    if (SUCCEEDED(cc_result_of(initialize)))
        cc_log_ready(subject_mask);
}

static bool needs_flags(cc_activity activity)
{
    return cc_methods[activity].flags != 0;
}

static void hide_if_unwanted(cc_call *callback)
{
    callback->withheld = !(cc_method_of(callback)->flags & subject_mask);
}

/* Another thread may set the subject's mask meanwhile, and that must not be undone. */
static void renew_own_events(ICorProfilerInfo12 *info)
{
    for (bool is_current = false; !is_current;) {
        COR_PRF_MONITOR wanted = subject_mask, own = own_events(wanted);
        ask_runtime(info, wanted);
        is_current = wanted == subject_mask && own == own_events(wanted);
    }
}

void cc_watch_compilation(ICorProfilerInfo12 *info)
{
    bool watches = own_events(subject_mask) & COMPILATION_EVENTS;
    has_rewritten = true;
    if (!watches)
        renew_own_events(info);
}

void cc_watch_exceptions(ICorProfilerInfo12 *info, bool begins)
{
    int before = atomic_fetch_add(&exception_watchers, begins ? 1 : -1);
    /* Each beginning asks, since another thread's request may still be on its way. */
    if (info && (begins || before == 1) && !(subject_mask & COR_PRF_MONITOR_EXCEPTIONS))
        renew_own_events(info);
}

void cc_walk_own_stack(ICorProfilerInfo12 *info, StackSnapshotCallback *visit, void *context)
{
    const uint32_t with_registers = 1;
    walkers++;
    renew_own_events(info);
    CC_CALL(info, DoStackSnapshot, 0, visit, with_registers, context, NULL, 0);
    walkers--;
    renew_own_events(info);
}

static void hide_in(uint32_t *word, unsigned shift)
{
    *word &= ~(uint32_t)(((own_events(subject_mask) | PASSING_FLAGS) & ~subject_mask) >> shift);
}

static void answer_set_mask(cc_call *request)
{
    COR_PRF_MONITOR added = cc_mask_asked_for(request) & ~subject_mask;
    cc_origin origin = added ? cc_origin_of(request) : (cc_origin){0};
    for (; added; added &= added - 1)
        flag_origins[__builtin_ctzll(added)] = origin;
    request->result = set_mask(request->target, cc_mask_asked_for(request));
    request->answered = true;
}

static void answer_get_mask(cc_call *request)
{
    ICorProfilerInfo12 *info = request->target;
    uint32_t *low = (uint32_t *)request->arguments[0];
    uint32_t *high = (uint32_t *)request->arguments[1];
    request->result = request->activity == CC_API_Info_GetEventMask
                          ? CC_CALL(info, GetEventMask, low)
                          : CC_CALL(info, GetEventMask2, low, high);
    request->answered = true;
    if (SUCCEEDED(cc_result_of(request)) && low)
        hide_in(low, 0);
    if (SUCCEEDED(cc_result_of(request)) && high)
        hide_in(high, 32);
}

/* The runtime keeps the bounds only for a profiler that watches collections. The layer always does,
 * so a subject that does not must be refused as it would be without the layer. */
static void refuse_unwatched_bounds(cc_call *request)
{
    if (has_watched_collections)
        return;
    uint32_t count;
    HRESULT result =
        CC_CALL((ICorProfilerInfo12 *)request->target, GetGenerationBounds, 0, &count, NULL);
    request->result = FAILED(result) ? result : E_FAIL;
    request->answered = true;
}

static void forget(void)
{
    subject_mask = ever_set = 0;
    walkers = exception_watchers = 0;
    has_rewritten = has_watched_collections = false;
    memset(flag_origins, 0, sizeof flag_origins);
}

static const cc_observer observers[] = {
    {CC_ANSWER, answer_set_mask, CC_ONLY(CC_API_Info_SetEventMask, CC_API_Info_SetEventMask2)},
    {CC_ANSWER, answer_get_mask, CC_ONLY(CC_API_Info_GetEventMask, CC_API_Info_GetEventMask2)},
    {CC_ANSWER, refuse_unwatched_bounds, CC_ONLY(CC_API_Info_GetGenerationBounds)},
    {CC_FILTER, hide_if_unwanted, CC_WHERE(needs_flags)},
    {CC_NOTE_CALLBACK, ask_for_own_events, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {CC_SUBJECT_RETURNED, log_ready, CC_ONLY(CC_ON_EITHER_INITIALIZE)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
