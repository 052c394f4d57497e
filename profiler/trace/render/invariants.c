#include "trace/render/invariants.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "trace/merge.h"
#include "trace/render/collection.h"
#include "trace/render/nesting.h"
#include "trace/render/print.h"

enum {
    VIOLATIONS_KEPT = 10
};

#define INVARIANT_NAME(id, name) name,
const char *const cc_invariant_names[CC_INVARIANT_COUNT] = {CC_INVARIANTS(INVARIANT_NAME)};

typedef struct thread_state {
    cc_nesting nesting;
    cc_event_id twin; /* the callback that must come next, or 0 */
    cc_field batch;   /* the addresses that it must repeat */
} thread_state;

typedef struct checker {
    const cc_trace *trace;
    cc_invariant_results *results;
    thread_state *threads;
    cc_map open; /* an opening event and its subject, to 1 + how many await their closing event */
    unsigned collections; /* a foreground one can run inside a background one */
    bool suspended;
    /* After an attach, the first that is seen of anything may be its end. */
    bool attached, may_be_suspended, may_be_collecting;
    uint64_t sequence; /* of the latest event that has one */
} checker;

/* Events that need an earlier one about the same subject, on any thread. */
typedef struct pairing {
    cc_event_id opener;
    cc_invariant invariant;
    bool closes;
} pairing;

static const pairing pairings[CC_EVENT_LIMIT] = {
    [CC_EVENT_AppDomainCreationFinished] = {CC_EVENT_AppDomainCreationStarted, CC_LOAD_PAIRING,
                                            true},
    [CC_EVENT_AssemblyLoadFinished] = {CC_EVENT_AssemblyLoadStarted, CC_LOAD_PAIRING, true},
    [CC_EVENT_ModuleLoadFinished] = {CC_EVENT_ModuleLoadStarted, CC_LOAD_PAIRING, true},
    [CC_EVENT_JITCachedFunctionSearchFinished] = {CC_EVENT_JITCachedFunctionSearchStarted,
                                                  CC_SEARCH_PAIRING, true},
    [CC_EVENT_ThreadAssignedToOSThread] = {CC_EVENT_ThreadCreated, CC_THREAD_LIFE, false},
    [CC_EVENT_ThreadDestroyed] = {CC_EVENT_ThreadCreated, CC_THREAD_LIFE, true},
    [CC_EVENT_RuntimeThreadResumed] = {CC_EVENT_RuntimeThreadSuspended, CC_THREAD_SUSPENSION, true},
};

static const bool opens_pair[CC_EVENT_LIMIT] = {
    [CC_EVENT_AppDomainCreationStarted] = true,
    [CC_EVENT_AssemblyLoadStarted] = true,
    [CC_EVENT_ModuleLoadStarted] = true,
    [CC_EVENT_JITCachedFunctionSearchStarted] = true,
    [CC_EVENT_ThreadCreated] = true,
    [CC_EVENT_RuntimeThreadSuspended] = true,
};

/* Unless the reference declines the "2" form of a batch, the runtime sends the old form too. */
static const cc_event_id twins[CC_EVENT_LIMIT] = {
    [CC_EVENT_MovedReferences2] = CC_EVENT_MovedReferences,
    [CC_EVENT_SurvivingReferences2] = CC_EVENT_SurvivingReferences,
    [CC_EVENT_RootReferences2] = CC_EVENT_RootReferences,
};

/* Counts one check of `invariant`, which is broken if `problem` is not null. */
static void judge(checker *state, cc_invariant invariant, const cc_event *event,
                  const char *problem)
{
    cc_invariant_results *results = state->results;
    results->checked[invariant]++;
    if (!problem || results->violation_count++ >= VIOLATIONS_KEPT)
        return;
    cc_buffer_printf(&results->violations, "%s: %s: %s%" PRIu64 " t%" PRIu32 " %s",
                     cc_invariant_names[invariant], problem, event->sequence ? "" : "after ",
                     state->sequence, event->thread, cc_event_types[event->id].name);
    if (cc_event_types[event->id].field_count > 0 && event->fields[0].value.symbol != 0) {
        cc_buffer_puts(&results->violations, " ");
        cc_print_symbol(&results->violations, state->trace, event->fields[0].value.symbol);
    }
    cc_buffer_puts(&results->violations, "\n");
}

static void check_pairing(checker *state, const cc_event *event)
{
    pairing rule = pairings[event->id];
    if (!rule.opener && !opens_pair[event->id])
        return;
    uint64_t key =
        (uint64_t)(rule.opener ? rule.opener : event->id) << 32 | event->fields[0].value.symbol;
    uint64_t known = cc_map_get(&state->open, key);
    uint64_t open = known ? known - 1 : state->attached && rule.opener;
    if (rule.opener)
        judge(state, rule.invariant, event, open ? NULL : "the event that it follows did not come");
    open = rule.opener ? open - (open > 0 && rule.closes) : open + 1;
    state->results->violations.failed |= !cc_map_put(&state->open, key, open + 1);
}

static void check_suspension(checker *state, const cc_event *event)
{
    bool suspends = event->id == CC_EVENT_RuntimeSuspendFinished;
    if (!suspends && event->id != CC_EVENT_RuntimeResumeStarted)
        return;
    state->suspended |= state->may_be_suspended && !suspends;
    state->may_be_suspended = false;
    const char *problem = suspends ? "already suspended" : "not suspended";
    judge(state, CC_SUSPENSION_ORDER, event, state->suspended == suspends ? problem : NULL);
    state->suspended = suspends;
}

static void check_collection(checker *state, const cc_event *event)
{
    bool finishes = event->id == CC_EVENT_GarbageCollectionFinished;
    if (finishes || cc_is_collection_report(event->id))
        judge(state, CC_COLLECTION_BOUNDS, event,
              state->collections || state->may_be_collecting ? NULL : "outside a collection");
    state->may_be_collecting &= !finishes || state->collections > 0;
    state->collections += event->id == CC_EVENT_GarbageCollectionStarted;
    state->collections -= finishes && state->collections > 0;
}

static bool same_values(const cc_field *a, const cc_field *b)
{
    return a->end - a->at == b->end - b->at && memcmp(a->at, b->at, (size_t)(a->end - a->at)) == 0;
}

static void check_twin(checker *state, thread_state *own, const cc_event *event)
{
    if (own->twin && event->id != CC_EVENT_Declined) {
        bool repeats = event->id == own->twin && same_values(&own->batch, &event->fields[0]);
        judge(state, CC_BATCH_TWINS, event, repeats ? NULL : "the batch before was not repeated");
    }
    own->twin = twins[event->id];
    if (own->twin)
        own->batch = event->fields[0];
}

static void check_nesting(checker *state, thread_state *own, const cc_event *event)
{
    const char *problem;
    if (cc_nesting_take(&own->nesting, state->trace, event, &problem))
        judge(state, CC_NESTING, event, problem);
}

static void check_event(void *context, const cc_event *event)
{
    checker *state = context;
    thread_state *own = &state->threads[cc_trace_thread_place(state->trace, event->thread)];
    if (event->sequence != 0)
        state->sequence = event->sequence;
    if (event->id == CC_EVENT_InitializeForAttach)
        state->attached = state->may_be_suspended = state->may_be_collecting = true;
    own->nesting.joined_late = state->attached;
    check_nesting(state, own, event);
    check_pairing(state, event);
    check_suspension(state, event);
    check_collection(state, event);
    check_twin(state, own, event);
}

bool cc_check_invariants(const cc_trace *trace, cc_invariant_results *results)
{
    size_t threads = CC_COUNT(&trace->threads, cc_trace_thread_info);
    checker state = {
        .trace = trace, .results = results, .threads = calloc(threads + 1, sizeof(thread_state))};
    if (!state.threads)
        return false;
    bool done = cc_trace_each_event(trace, check_event, &state);
    for (size_t i = 0; i < threads; i++)
        done &= cc_nesting_free(&state.threads[i].nesting);
    free(state.threads);
    cc_map_free(&state.open);
    return done && !results->violations.failed;
}
