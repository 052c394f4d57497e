/* Decides when to judge a body or an IL map that came through ICorProfilerInfo.
 *
 * The runtime keeps the body's address and reads it later, so a subject may fill the body in after
 * the call. A body that is set inside a callback is judged when that callback returns. A body that
 * is set from the subject's own thread may be finished at any time before the method is compiled,
 * or before Shutdown. */
#include <stdlib.h>

#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/rules/il/body.h"
#include "layer/rules/il/memory.h"
#include "layer/state/mask.h"

enum {
    LARGEST_STACK = 8 << 20
};

/* A body or a map that waits for its callback to return. */
typedef struct pending {
    const cc_call *callback;
    cc_method_id method;
    cc_handover *body;
    cc_buffer map;
    cc_origin map_origin;
    struct pending *earlier;
} pending;

/* These two are in use only while the thread is inside a call. */
static CC_LASTING CC_THREAD_LOCAL pending *last_pending;
static CC_LASTING CC_THREAD_LOCAL cc_handover *being_forwarded;

static cc_buffer unused; /* of cc_method_id: methods whose body was unfinished when it was set */
static cc_lock unused_lock = CC_LOCK_INITIALIZER;
static atomic_bool any_body;

static cc_method_id method_named_by(const cc_call *request)
{
    return (cc_method_id){request->arguments[0], (mdMethodDef)request->arguments[1]};
}

static pending *add_pending(const cc_call *callback, cc_method_id method)
{
    pending *added = calloc(1, sizeof *added);
    if (added) {
        *added = (pending){callback, method, .earlier = last_pending};
        last_pending = added;
    }
    return added;
}

/* The two calls lie in the layer's frames, on either side of the subject's. */
static bool is_in_callbacks_frames(const cc_call *request, const cc_call *callback)
{
    uintptr_t span = (uintptr_t)callback - (uintptr_t)request;
    return callback && span < LARGEST_STACK && request->arguments[2] - (uintptr_t)request < span;
}

static FunctionID function_being_compiled(const cc_call *callback, cc_method_id method)
{
    cc_method_id compiled;
    bool is_its_own = callback && callback->activity == CC_ON_JITCompilationStarted &&
                      cc_method_of_function(callback->arguments[0], &compiled) &&
                      cc_is_same_method(compiled, method);
    return is_its_own ? callback->arguments[0] : 0;
}

static void begin_handover(cc_call *request)
{
    const cc_call *callback = cc_current_callback();
    cc_method_id method = method_named_by(request);
    const uint8_t *address = (const uint8_t *)request->arguments[2];
    cc_watch_compilation(request->target);
    if (!address || method.module == 0)
        return;
    cc_checked(CC_RULE_il_body_lifetime);
    if (is_in_callbacks_frames(request, callback)) {
        cc_refuse_call(
            request,
            (cc_finding){CC_RULE_il_body_lifetime, .module = method.module, .method = method.token},
            "the body is on the stack, and the runtime reads it after %s has returned",
            cc_call_name(callback));
        request->result = S_OK; /* as the runtime would have said */
        cc_log_rejection(method, &cc_rules[CC_RULE_il_body_lifetime]);
        return;
    }
    cc_original_body(method);
    free(being_forwarded);
    being_forwarded = malloc(sizeof *being_forwarded);
    if (being_forwarded)
        *being_forwarded = (cc_handover){
            .method = method,
            .address = address,
            .origin = cc_origin_of(request),
            .moment = cc_moment_of(callback ? callback : request),
            .compiling = function_being_compiled(callback, method),
            .past = cc_method_now(method).past,
            .from_allocator = cc_rest_of_block(address).start != NULL,
        };
}

static void await_use(cc_handover *handover)
{
    cc_method_state *state = cc_method_lock(handover->method);
    state->awaits_use = state->latest == handover;
    cc_methods_unlock();
    cc_lock_take(&unused_lock);
    cc_buffer_append(&unused, &handover->method, sizeof handover->method);
    cc_lock_drop(&unused_lock);
}

static void end_handover(cc_call *request)
{
    cc_handover *handover = being_forwarded;
    being_forwarded = NULL;
    if (!handover || FAILED(cc_result_of(request))) {
        free(handover);
        return;
    }
    any_body = true;
    if (!handover->from_allocator)
        cc_copy_body(handover); /* to tell later that it was freed */
    cc_method_state *state = cc_method_lock(handover->method);
    handover->older = state->latest;
    state->latest = handover;
    state->awaits_use = false;
    cc_methods_unlock();

    const cc_call *callback = cc_current_callback();
    pending *waiting = callback ? add_pending(callback, handover->method) : NULL;
    if (waiting)
        waiting->body = handover;
    else if (cc_is_body_ready(handover))
        cc_judge_body(handover);
    else
        await_use(handover);
}

static void note_body_read(cc_call *request)
{
    const uint8_t *const *body = (const uint8_t *const *)request->arguments[2];
    if (FAILED(cc_result_of(request)) || !any_body || !body)
        return;
    /* A subject that reads its body back has finished writing it. */
    for (pending *each = last_pending; each; each = each->earlier) {
        cc_handover *given = each->body;
        if (given && given->address == *body && cc_is_body_ready(given)) {
            each->body = NULL;
            cc_judge_body(given);
        }
    }
    cc_method_state *state = cc_method_lock(method_named_by(request));
    state->read_back |= state->standing && state->standing->address == *body;
    cc_methods_unlock();
}

static void judge_map(const pending *given)
{
    cc_method_state state = cc_method_now(given->method);
    cc_rewrite rewrite = {given->method, .origin = given->map_origin};
    /* Otherwise it cannot be told which bodies the map is about, and only its order is checked. */
    if (given->callback && state.standing && state.standing == state.latest) {
        rewrite.after = cc_bytes_of(&state.standing->copy);
        rewrite.before = state.standing->older ? (cc_bytes){0} : state.original;
    }
    cc_verify_map(&rewrite, &given->map);
}

static void note_map(cc_call *request)
{
    pending given = {cc_current_callback(), .map_origin = cc_origin_of(request)};
    if (FAILED(cc_result_of(request)) ||
        !cc_method_of_function(request->arguments[0], &given.method))
        return;
    cc_buffer_append(&given.map, (const void *)request->arguments[3],
                     cc_value_count(request, 3) * sizeof(COR_IL_MAP));
    pending *waiting = given.callback ? add_pending(given.callback, given.method) : NULL;
    if (waiting) {
        waiting->map = given.map;
        waiting->map_origin = given.map_origin;
    } else {
        judge_map(&given);
        cc_buffer_free(&given.map);
    }
}

/* Takes this callback's pending items, and any that a nested callback left behind when an exception
 * ended it. */
static pending *take_in_order(const cc_call *callback)
{
    pending *first = NULL;
    while (last_pending && (uintptr_t)last_pending->callback <= (uintptr_t)callback) {
        pending *taken = last_pending;
        last_pending = taken->earlier;
        taken->earlier = first;
        first = taken;
    }
    return first;
}

static void settle_handovers(cc_call *callback)
{
    pending *first = take_in_order(callback);
    /* The JIT never sees a body that a later one has replaced. */
    for (const pending *each = first; each; each = each->earlier) {
        if (each->body && cc_method_now(each->method).latest == each->body)
            cc_judge_body(each->body);
    }
    for (pending *next, *each = first; each; each = next) {
        next = each->earlier;
        if (each->map.size > 0)
            judge_map(each);
        cc_buffer_free(&each->map);
        free(each);
    }
    cc_method_id compiled;
    if (callback->activity == CC_ON_JITCompilationStarted && any_body &&
        cc_method_of_function(callback->arguments[0], &compiled))
        cc_judge_references(compiled, true);
}

static void check_before_use(cc_method_id method)
{
    cc_method_state now = cc_method_now(method);
    if (!now.awaits_use) {
        if (now.standing && now.standing == now.latest && !now.standing->from_allocator)
            cc_check_body_kept(now.standing);
        return;
    }
    cc_method_state *state = cc_method_lock(method);
    cc_handover *awaiting = state->awaits_use ? state->latest : NULL;
    state->awaits_use = false;
    cc_methods_unlock();
    if (awaiting)
        cc_judge_body(awaiting);
}

static void check_body_before_use(cc_call *compilation_started)
{
    cc_method_id method;
    if (any_body && cc_method_of_function(compilation_started->arguments[0], &method))
        check_before_use(method);
}

static void settle_unused_bodies(cc_call *shutdown)
{
    (void)shutdown;
    cc_lock_take(&unused_lock);
    cc_buffer methods = unused;
    unused = (cc_buffer){0};
    cc_lock_drop(&unused_lock);
    for (size_t i = 0; i < CC_COUNT(&methods, cc_method_id); i++) {
        cc_method_id each = CC_ITEMS(&methods, cc_method_id)[i];
        if (cc_method_now(each).awaits_use)
            check_before_use(each);
    }
    cc_buffer_free(&methods);
}

/* The last chance for the bodies that were never compiled. */
static void judge_uncompiled(cc_call *callback)
{
    if (!any_body)
        return;
    cc_buffer methods = cc_methods_with_unjudged_references(
        callback->activity == CC_ON_Shutdown ? 0 : callback->arguments[0]);
    for (size_t i = 0; i < CC_COUNT(&methods, cc_method_id); i++)
        cc_judge_references(CC_ITEMS(&methods, cc_method_id)[i], false);
    cc_buffer_free(&methods);
}

static void forget(void)
{
    any_body = false;
    cc_lock_take(&unused_lock);
    cc_buffer_free(&unused);
    cc_lock_drop(&unused_lock);
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTENT, begin_handover, CC_ONLY(CC_API_Info_SetILFunctionBody)},
    {CC_CHECK_RESULT, end_handover, CC_ONLY(CC_API_Info_SetILFunctionBody)},
    {CC_CHECK_RESULT, note_body_read, CC_ONLY(CC_API_Info_GetILFunctionBody)},
    {CC_CHECK_RESULT, note_map, CC_ONLY(CC_API_Info_SetILInstrumentedCodeMap)},
    {CC_CHECK_CALLBACK, check_body_before_use, CC_ONLY(CC_ON_JITCompilationStarted)},
    {CC_CHECK_EFFECTS, settle_handovers, CC_EVERY_CALL},
    {CC_CHECK_EFFECTS, settle_unused_bodies, CC_ONLY(CC_ON_Shutdown)},
    {CC_CHECK_EFFECTS, judge_uncompiled, CC_ONLY(CC_ON_Shutdown, CC_ON_ModuleUnloadStarted)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
