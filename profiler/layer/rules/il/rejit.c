/* Judges the body and the IL map that a subject gives in GetReJITParameters; the runtime copies
 * both at once. A bad body is kept from the runtime, which then compiles the original.
 *
 * The subject may define what the body refers to until its callback returns. So the layer holds the
 * body until then, since the runtime does not give one back. */
#include <stdlib.h>

#include "base/map.h"
#include "layer/core/access.h"
#include "layer/core/part.h"
#include "layer/rules/il/bypass.h"
#include "layer/rules/il/twice.h"
#include "layer/rules/metadata/references.h"
#include "os/thread.h"

typedef struct rejit {
    cc_method_id method;
    cc_buffer body, map;
    cc_origin origin, map_origin;
    ICorProfilerFunctionControl *control; /* the runtime's own, once a body is held for it */
    bool rejected;
} rejit;

/* By control, since the subject may fill one in on another thread while the callback waits. */
static cc_map in_progress;
static cc_lock in_progress_lock = CC_LOCK_INITIALIZER;

static rejit *rejit_of(uintptr_t control)
{
    return (rejit *)(uintptr_t)cc_map_get(&in_progress, control);
}

static bool free_rejit(uint64_t address, void *unused)
{
    (void)unused;
    rejit *ended = (rejit *)(uintptr_t)address;
    if (ended) {
        cc_buffer_free(&ended->body);
        cc_buffer_free(&ended->map);
        free(ended);
    }
    return true;
}

static void replace(uintptr_t control, rejit *next)
{
    cc_lock_take(&in_progress_lock);
    rejit *old = rejit_of(control);
    cc_map_put(&in_progress, control, (uintptr_t)next);
    cc_lock_drop(&in_progress_lock);
    free_rejit((uintptr_t)old, NULL);
}

static void begin_rejit(cc_call *callback)
{
    rejit *begun = callback->arguments[2] ? calloc(1, sizeof *begun) : NULL;
    if (!begun)
        return;
    begun->method = (cc_method_id){callback->arguments[0], (mdMethodDef)callback->arguments[1]};
    replace(callback->arguments[2], begun);
}

static void check_body(cc_call *request)
{
    rejit *current = rejit_of((uintptr_t)request->self);
    const uint8_t *bytes = (const uint8_t *)request->arguments[1];
    if (!current || !bytes || (uint32_t)request->arguments[0] == 0)
        return;
    size_t size = cc_readable_size(bytes, (uint32_t)request->arguments[0]);
    cc_rewrite rewrite = {current->method,
                          cc_original_body(current->method),
                          {bytes, size},
                          cc_origin_of(request),
                          .can_contain = true};
    cc_method_state state = cc_method_now(current->method);
    const cc_rule_entry *broken = cc_verify_rewrite(&rewrite);
    if (!broken && cc_check_rewritten_twice(&rewrite, &state, 0))
        broken = &cc_rules[CC_RULE_il_rewritten_twice];
    current->rejected = broken;
    if (broken) {
        cc_log_rejection(current->method, broken);
        /* The runtime would have taken it, so the subject is not sent down an error path. */
        cc_withhold(request, S_OK);
        return;
    }
    cc_buffer_truncate(&current->body, 0);
    cc_buffer_append(&current->body, bytes, size);
    current->origin = cc_origin_of(request);
    if (!cc_bytes_equal(rewrite.before, rewrite.after))
        cc_check_rejit_inliners(&rewrite);
}

static void hold_body(cc_call *request)
{
    rejit *current = rejit_of((uintptr_t)request->self);
    if (!current || current->body.failed || current->body.size == 0 || !request->arguments[1] ||
        (uint32_t)request->arguments[0] == 0)
        return;
    current->control = request->target;
    request->result = S_OK;
    request->answered = true;
}

static void pass_on_body(rejit *ended)
{
    cc_bytes body = cc_bytes_of(&ended->body);
    const cc_rule_entry *broken = cc_check_references(&(cc_rewrite){
        ended->method, cc_original_body(ended->method), body, ended->origin, .can_contain = true});
    if (broken) {
        ended->rejected = true;
        cc_log_rejection(ended->method, broken);
        cc_buffer_free(&ended->body);
    } else {
        CC_CALL(ended->control, SetILFunctionBody, (uint32_t)body.size, body.start);
    }
}

static void note_map(cc_call *request)
{
    rejit *current = rejit_of((uintptr_t)request->self);
    if (!current || FAILED(cc_result_of(request)))
        return;
    cc_buffer_truncate(&current->map, 0);
    cc_buffer_append(&current->map, (const void *)request->arguments[1],
                     cc_value_count(request, 1) * sizeof(COR_IL_MAP));
    current->map_origin = cc_origin_of(request);
}

/* If the callback fails, the runtime drops the body. */
static void keep_body(rejit *ended, bool is_taken)
{
    cc_method_state *state = cc_method_lock(ended->method);
    cc_buffer earlier = state->rejit_body;
    state->rejit_body = ended->body;
    ended->body = earlier;
    if (!is_taken)
        cc_buffer_free(&state->rejit_body);
    state->rejit_origin = ended->origin;
    state->compiled_before_rejit = state->past.compiled;
    state->refused_by_jit = false;
    cc_methods_unlock();
}

static void end_rejit(cc_call *callback)
{
    rejit *ended = rejit_of(callback->arguments[2]);
    if (ended && ended->control && !ended->body.failed)
        pass_on_body(ended);
    if (ended && ended->map.size > 0 && !ended->rejected) {
        /* After an earlier rewrite, the old offsets may be those of either body. */
        cc_bytes old =
            cc_method_now(ended->method).latest ? (cc_bytes){0} : cc_original_body(ended->method);
        cc_verify_map(&(cc_rewrite){ended->method, old, cc_bytes_of(&ended->body),
                                    .origin = ended->map_origin},
                      &ended->map);
    }
    if (ended)
        keep_body(ended, cc_subject_succeeded(callback));
    replace(callback->arguments[2], NULL);
}

static void forget(void)
{
    cc_lock_take(&in_progress_lock);
    cc_map_remove_if(&in_progress, free_rejit, NULL);
    cc_lock_drop(&in_progress_lock);
}

static const cc_observer observers[] = {
    {CC_CHECK_CONTENT, check_body, CC_ONLY(CC_API_FunctionControl_SetILFunctionBody)},
    {CC_ANSWER, hold_body, CC_ONLY(CC_API_FunctionControl_SetILFunctionBody)},
    {CC_CHECK_RESULT, note_map, CC_ONLY(CC_API_FunctionControl_SetILInstrumentedCodeMap)},
    {CC_CHECK_CALLBACK, begin_rejit, CC_ONLY(CC_ON_GetReJITParameters)},
    {CC_CHECK_EFFECTS, end_rejit, CC_ONLY(CC_ON_GetReJITParameters)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
