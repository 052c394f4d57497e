/* The rejit rule about a request that never takes effect although its method runs.
 *
 * The runtime calls GetReJITParameters at the method's first call after the request. If that never
 * comes, the method may simply not have run. So the layer looks for proof: now and then, when a
 * thread needs code, it looks through that thread's stack for the method and its inliners. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/map.h"
#include "layer/core/attachment.h"
#include "layer/core/injection.h"
#include "layer/core/part.h"
#include "layer/core/report.h"
#include "layer/core/settings.h"
#include "layer/core/thread.h"
#include "layer/rules/call/wording.h"
#include "layer/state/mask.h"
#include "layer/state/methods.h"

enum {
    MILLISECOND = 1000000,
    GRACE = 250 * MILLISECOND, /* a process that ends sooner has lost nothing worth a warning */
    LOOKS_AFTER_REQUEST = 16,
    BETWEEN_LATER_LOOKS = 10 * MILLISECOND,
    DEEPEST_LOOK = 128,
};

typedef enum cause {
    NOT_KNOWN_TO_RUN,
    LONG_CALL,
    INLINED,
    /* With these the runtime has dealt with the request. A later one may still bring a body. */
    FAILED_CALLBACK,
    NO_BODY,
    REFUSED,
    PINVOKE,
} cause;

typedef struct request {
    cc_method_id method;
    cc_method_id inliners[2];
    cc_origin origin;
    uint64_t time;
    bool has_old_code;
    bool has_purpose; /* even with no new body */
    cause why;
    cc_method_id seen; /* the inliner that has run */
    HRESULT status;
    uintptr_t control; /* that GetReJITParameters was given */
    bool is_reported;
    cc_finding_number finding;
} request;

static cc_map awaited;    /* by key_of the method, to its request */
static cc_map by_inliner; /* by key_of an inliner, to the key of a method that it has inlined */
static cc_map controls_used;
static cc_lock awaited_lock = CC_LOCK_INITIALIZER;
static atomic_uint with_old_code; /* how many of the awaited */
static atomic_bool has_requested;
static atomic_int looks_left;
static _Atomic uint64_t last_look;
static _Atomic uint64_t next_report; /* when a request whose cause is known may be due; or 0 */
/* The subject knows of inlined copies, so it may have callers compiled again as they are. */
static atomic_bool has_inlined_target, asks_for_precompiled_inliners;

static uint64_t key_of(cc_method_id method)
{
    return cc_mix(cc_mix(0, method.module), method.token);
}

static bool free_request(uint64_t value, void *module)
{
    request *each = (request *)(uintptr_t)value;
    if (module && each->method.module != (uintptr_t)module)
        return false;
    with_old_code -= each->has_old_code;
    for (size_t i = 0; i < CC_LENGTH(each->inliners); i++) {
        if (cc_map_get(&by_inliner, key_of(each->inliners[i])) == key_of(each->method))
            cc_map_put(&by_inliner, key_of(each->inliners[i]), 0);
    }
    free(each);
    return true;
}

static void settle(cc_method_id method)
{
    cc_lock_take(&awaited_lock);
    request *found = cc_map_pointer(&awaited, key_of(method));
    cc_finding_number finding = found ? found->finding : 0;
    if (found) {
        cc_map_put(&awaited, key_of(method), 0);
        free_request((uintptr_t)found, NULL);
    }
    cc_lock_drop(&awaited_lock);
    cc_withdraw(finding);
}

static uint64_t due_time(const request *each)
{
    return each->time + (uint64_t)GRACE * cc_layer_settings.slowdown;
}

/* Call it under the lock. */
static void note_cause(request *each, cause why)
{
    each->why = why;
    if (!each->is_reported && (next_report == 0 || due_time(each) < next_report))
        next_report = due_time(each);
}

/* A request that has a purpose of its own has served it. */
static void note_refusal(cc_method_id method, cause why, HRESULT status, uintptr_t control)
{
    cc_lock_take(&awaited_lock);
    request *found = cc_map_pointer(&awaited, key_of(method));
    bool is_served = found && why == NO_BODY && found->has_purpose;
    if (found && !is_served && found->why < FAILED_CALLBACK) {
        found->status = status;
        found->control = control;
        found->time = cc_nanoseconds();
        with_old_code -= found->has_old_code;
        found->has_old_code = false;
        note_cause(found, why);
    }
    cc_lock_drop(&awaited_lock);
    if (is_served)
        settle(method);
}

static bool is_being_compiled(cc_method_id method)
{
    const cc_call *callback = cc_current_callback();
    cc_method_id compiled;
    return callback && callback->activity == CC_ON_JITCompilationStarted &&
           cc_method_of_function(callback->arguments[0], &compiled) &&
           cc_is_same_method(compiled, method);
}

/* The runtime takes the request, and never answers it, not even with ReJITError. */
static void check_pinvoke(cc_method_id compiled)
{
    if (cc_map_get(&awaited, key_of(compiled)) && cc_is_pinvoke(compiled))
        note_refusal(compiled, PINVOKE, S_OK, 0);
}

static void check_compiled(cc_call *finished)
{
    cc_method_id method;
    if (has_requested && cc_method_of_function(finished->arguments[0], &method))
        check_pinvoke(method);
}

static void await(const cc_call *call, cc_method_id method)
{
    cc_checked(CC_RULE_rejit_no_effect);
    cc_method_state state = cc_method_now(method);
    const cc_call *callback = cc_current_callback();
    request made = {method, .origin = cc_origin_of(call), .time = cc_nanoseconds()};
    if (call->activity == CC_API_Info_RequestReJIT) {
        made.inliners[0] = state.past.inliner;
        made.inliners[1] = state.past.latest_inliner;
    }
    has_inlined_target |= state.past.inliner.module != 0;
    /* After an attach, the layer has not seen what was compiled before. */
    made.has_old_code = state.past.compiled || state.past.precompiled || made.inliners[0].module ||
                        is_being_compiled(method) || cc_is_attached();
    /* It undoes an earlier ReJIT, or keeps an inlining from happening. */
    made.has_purpose =
        state.rejit_body.size > 0 || (callback && callback->activity == CC_ON_JITInlining);

    cc_lock_take(&awaited_lock);
    request *kept = cc_map_pointer(&awaited, key_of(method));
    if (kept && call->activity != CC_API_Info_RequestReJIT)
        memset(kept->inliners, 0, sizeof kept->inliners);
    if (!kept && (kept = malloc(sizeof *kept))) {
        *kept = made;
        with_old_code += made.has_old_code;
        for (size_t i = 0; i < CC_LENGTH(made.inliners) && made.inliners[i].module; i++)
            cc_map_put(&by_inliner, key_of(made.inliners[i]), key_of(method));
        if (!cc_map_put(&awaited, key_of(method), (uintptr_t)kept))
            free_request((uintptr_t)kept, NULL);
    }
    cc_lock_drop(&awaited_lock);
    if (made.has_old_code)
        looks_left = LOOKS_AFTER_REQUEST;
    if (state.past.compiled)
        check_pinvoke(method);
}

static void each_method(const cc_call *call, void (*act)(const cc_call *, cc_method_id))
{
    const uintptr_t *list =
        call->arguments + (call->activity == CC_API_Info_RequestReJITWithInliners);
    const ModuleID *modules = (const ModuleID *)list[1];
    const mdMethodDef *tokens = (const mdMethodDef *)list[2];
    for (uint32_t i = 0; modules && tokens && i < (uint32_t)list[0]; i++)
        act(call, (cc_method_id){modules[i], tokens[i]});
}

static void give_up(const cc_call *call, cc_method_id method)
{
    (void)call;
    settle(method);
}

/* Another thread may call the method before the request returns. */
static void note_request(cc_call *call)
{
    has_requested = true;
    each_method(call, await);
}

static void note_result(cc_call *call)
{
    if (FAILED(cc_result_of(call)) != (call->activity == CC_API_Info_RequestRevert))
        each_method(call, give_up);
}

static void note_precompiled_inliners(cc_call *call)
{
    (void)call;
    asks_for_precompiled_inliners = true;
}

static void note_control(cc_call *call)
{
    cc_lock_take(&awaited_lock);
    cc_map_put(&controls_used, (uintptr_t)call->self, 1);
    cc_lock_drop(&awaited_lock);
}

/* Whether compiling the method's own body again changes anything. */
static bool is_worth_it_unchanged(cc_method_id method)
{
    cc_method_state state = cc_method_now(method);
    return state.standing || state.past.precompiled ||
           (state.past.has_inlined && has_inlined_target) ||
           (!state.past.compiled && asks_for_precompiled_inliners) ||
           (cc_subject_mask() & COR_PRF_MONITOR_ENTERLEAVE);
}

static void check_parameters(cc_call *callback)
{
    cc_method_id method = {callback->arguments[0], (mdToken)callback->arguments[1]};
    cc_lock_take(&awaited_lock);
    bool used_control = cc_map_get(&controls_used, callback->arguments[2]);
    if (used_control)
        cc_map_put(&controls_used, callback->arguments[2], 0);
    cc_lock_drop(&awaited_lock);
    /* Giving up on a method is a right answer to a failure that --inject has made. */
    bool is_excused = callback->withheld || cc_subject_is_leaving() || cc_active_injection;
    if (!is_excused && FAILED(cc_result_of(callback)))
        note_refusal(method, FAILED_CALLBACK, cc_result_of(callback), callback->arguments[2]);
    else if (!is_excused && !used_control && !is_worth_it_unchanged(method))
        note_refusal(method, NO_BODY, S_OK, callback->arguments[2]);
    else
        settle(method);
}

/* Inside a request, this is rejit.refused. */
static void check_error(cc_call *error)
{
    cc_method_id method = {error->arguments[0], (mdToken)error->arguments[1]};
    const cc_call *outer = cc_this_thread()->innermost;
    if (outer && cc_method_of(outer)->is_api)
        settle(method);
    else
        note_refusal(method, REFUSED, (HRESULT)error->arguments[3], 0);
}

static void append_method(cc_buffer *out, cc_method_id method)
{
    cc_description description = {0};
    cc_describe_method(method.module, method.token, &description);
    cc_buffer_puts(out, cc_buffer_text(&description.name));
    cc_buffer_free(&description.name);
}

static void append_cause(cc_buffer *out, const request *lost)
{
    if (lost->why == LONG_CALL) {
        cc_buffer_puts(out, "a call that had already begun ran on in the old code, and the method "
                            "was not called again");
    } else if (lost->why == INLINED) {
        cc_buffer_puts(out, "the JIT was allowed to inline it into ");
        append_method(out, lost->seen);
        cc_buffer_puts(out, ", which ran after the request and was not compiled again");
    } else if (lost->why == NO_BODY) {
        cc_buffer_puts(out, "GetReJITParameters gave no body, so the old one was compiled again");
    } else if (lost->why == PINVOKE) {
        cc_buffer_puts(out, "it is a P/Invoke, which the runtime never compiles again");
    } else {
        cc_buffer_puts(out,
                       lost->why == REFUSED ? "ReJITError gave " : "GetReJITParameters returned ");
        cc_append_failure(out, lost->status);
        cc_buffer_puts(out, ", so the method kept its old body");
    }
}

/* One cause is one finding, however many methods it strikes. It is withdrawn if the method gets its
 * new code after all. */
static void report(const request *lost)
{
    if (lost->why == INLINED && cc_method_now(lost->seen).past.rejit_requested)
        return;
    cc_buffer text = {0};
    append_method(&text, lost->method);
    cc_buffer_puts(&text, " had no effect: ");
    append_cause(&text, lost);
    cc_finding_number number = cc_report_for_now(
        (cc_finding){CC_RULE_rejit_no_effect, .origin = lost->origin, .scope = lost->control,
                     .detail = lost->why, .of_no_callback = true},
        "the ReJIT of %s", cc_buffer_text(&text));
    cc_buffer_free(&text);
    cc_lock_take(&awaited_lock);
    request *still = cc_map_pointer(&awaited, key_of(lost->method));
    if (still)
        still->finding = number;
    cc_lock_drop(&awaited_lock);
    cc_withdraw(still ? 0 : number);
}

typedef struct harvest {
    const cc_call *callback;
    uint64_t now;
    cc_buffer due; /* of `request` */
} harvest;

static bool collect_if_due(uint64_t value, void *context)
{
    request *each = (request *)(uintptr_t)value;
    harvest *found = context;
    const cc_call *callback = found->callback;
    bool is_last_chance =
        callback->activity == CC_ON_Shutdown || (callback->activity == CC_ON_ModuleUnloadStarted &&
                                                 callback->arguments[0] == each->method.module);
    if (each->why == NOT_KNOWN_TO_RUN || each->is_reported)
        return false;
    each->is_reported =
        found->now >= due_time(each) || (is_last_chance && each->why >= FAILED_CALLBACK);
    if (each->is_reported)
        cc_buffer_append(&found->due, each, sizeof *each);
    note_cause(each, each->why);
    return false;
}

/* Not only at Shutdown, since the process may be killed. */
static void report_due(cc_call *callback)
{
    bool is_an_end =
        callback->activity == CC_ON_Shutdown || callback->activity == CC_ON_ModuleUnloadStarted;
    if (next_report == 0 || (!is_an_end && cc_rough_nanoseconds() < next_report))
        return;
    harvest found = {callback, .now = cc_nanoseconds()};
    cc_lock_take(&awaited_lock);
    next_report = 0;
    cc_map_remove_if(&awaited, collect_if_due, &found);
    cc_lock_drop(&awaited_lock);
    for (size_t i = 0; i < CC_COUNT(&found.due, request); i++)
        report(&CC_ITEMS(&found.due, request)[i]);
    cc_buffer_free(&found.due);
}

typedef struct stack {
    FunctionID functions[DEEPEST_LOOK];
    size_t count;
} stack;

static HRESULT note_frame(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                          const uint8_t *registers, void *context)
{
    (void)ip, (void)frame, (void)size, (void)registers;
    stack *seen = context;
    if (function)
        seen->functions[seen->count++] = function;
    return seen->count < DEEPEST_LOOK ? S_OK : S_FALSE;
}

static void note_running(cc_method_id method)
{
    uint64_t key = key_of(method), inlined = cc_map_get(&by_inliner, key);
    if (!inlined && !cc_map_get(&awaited, key))
        return;
    cc_lock_take(&awaited_lock);
    request *own = cc_map_pointer(&awaited, key);
    request *callee = inlined ? cc_map_pointer(&awaited, inlined) : NULL;
    if (own && own->why == NOT_KNOWN_TO_RUN)
        note_cause(own, LONG_CALL);
    if (callee && callee->why == NOT_KNOWN_TO_RUN && callee->inliners[0].module) {
        callee->seen = method;
        note_cause(callee, INLINED);
    }
    cc_lock_drop(&awaited_lock);
}

static void look_at_stack(cc_call *callback)
{
    (void)callback;
    uint64_t now = with_old_code > 0 ? cc_rough_nanoseconds() : 0;
    if (now == 0 || (looks_left <= 0 && now - last_look < BETWEEN_LATER_LOOKS) || !cc_info())
        return;
    looks_left -= looks_left > 0;
    last_look = now;
    stack seen = {0};
    cc_walk_own_stack(cc_info(), note_frame, &seen);
    cc_method_id method;
    for (size_t i = 0; i < seen.count; i++) {
        if (cc_method_of_function(seen.functions[i], &method))
            note_running(method);
    }
}

static void forget_module(cc_call *unload_started)
{
    cc_lock_take(&awaited_lock);
    cc_map_remove_if(&awaited, free_request, (void *)unload_started->arguments[0]);
    cc_lock_drop(&awaited_lock);
}

static void forget(void)
{
    cc_map_remove_if(&awaited, free_request, NULL);
    cc_map_free(&awaited);
    cc_map_free(&by_inliner);
    cc_map_free(&controls_used);
    with_old_code = 0;
    looks_left = 0;
    last_look = next_report = 0;
    has_requested = has_inlined_target = asks_for_precompiled_inliners = false;
}

#define NEEDS_CODE CC_ON_JITCompilationStarted, CC_ON_JITCachedFunctionSearchStarted
#define REQUESTS CC_API_Info_RequestReJIT, CC_API_Info_RequestReJITWithInliners

static const cc_observer observers[] = {
    {CC_FORWARD, note_request, CC_ONLY(REQUESTS)},
    {CC_CHECK_RESULT, note_result, CC_ONLY(REQUESTS, CC_API_Info_RequestRevert)},
    {CC_FORWARD, note_precompiled_inliners,
     CC_ONLY(CC_API_Info_EnumNgenModuleMethodsInliningThisMethod)},
    /* Early, to see also a body that the layer withholds. */
    {CC_CHECK_IDS, note_control,
     CC_ONLY(CC_API_FunctionControl_SetILFunctionBody, CC_API_FunctionControl_SetCodegenFlags)},
    {CC_CHECK_EFFECTS, check_parameters, CC_ONLY(CC_ON_GetReJITParameters)},
    {CC_CHECK_CALLBACK, check_error, CC_ONLY(CC_ON_ReJITError)},
    {CC_CHECK_CALLBACK, check_compiled, CC_ONLY(CC_ON_JITCompilationFinished)},
    {CC_CHECK_CALLBACK, look_at_stack, CC_ONLY(NEEDS_CODE, CC_ON_Shutdown)},
    {CC_CHECK_EFFECTS, report_due, CC_ONLY(NEEDS_CODE, CC_ON_ModuleUnloadStarted, CC_ON_Shutdown)},
    {CC_NOTE_EFFECTS, forget_module, CC_ONLY(CC_ON_ModuleUnloadStarted)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
