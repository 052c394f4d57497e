#include "layer/rules/il/bypass.h"

#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/state/metadata/thunks.h"

static void report_precompiled(const cc_rewrite *rewrite, bool came_first)
{
    cc_finding finding = cc_finding_about(rewrite, CC_RULE_il_bypassed_precompiled);
    finding.detail = came_first;
    cc_report(finding, came_first ? "the method was rewritten when its ReadyToRun code was already "
                                    "in use, so calls to that code ran without the rewrite"
                                  : "the runtime was allowed to use the method's ReadyToRun code, "
                                    "which does not have the rewrite");
}

static void note_compiled(cc_method_past *past, FunctionID function)
{
    past->only_compiled = !past->compiled || past->only_compiled == function ? function : 0;
    past->compiled = true;
}

static void note_code(cc_call *callback)
{
    bool is_search = callback->activity == CC_ON_JITCachedFunctionSearchFinished;
    bool has_code = is_search ? (uint32_t)callback->arguments[1] == COR_PRF_CACHED_FUNCTION_FOUND
                              : SUCCEEDED((HRESULT)callback->arguments[1]);
    cc_rewrite rewrite = {0};
    if (!has_code || !cc_method_of_function(callback->arguments[0], &rewrite.method))
        return;
    cc_method_state *state = cc_method_lock(rewrite.method);
    if (is_search)
        state->past.precompiled = true;
    else
        note_compiled(&state->past, callback->arguments[0]);
    const cc_handover *standing = state->standing;
    bool is_bypassed =
        is_search && standing && !cc_bytes_equal(cc_bytes_of(&standing->copy), state->original);
    rewrite.origin = standing ? standing->origin : (cc_origin){0};
    cc_methods_unlock();
    if (is_bypassed)
        report_precompiled(&rewrite, false);
}

static void note_inlining(cc_call *callback)
{
    /* The runtime heeds a veto only if the callback succeeds. */
    bool vetoed = !callback->withheld && SUCCEEDED(cc_result_of(callback)) &&
                  !*(const BOOL *)callback->arguments[2];
    cc_method_id caller;
    cc_method_id callee;
    if (vetoed || !cc_method_of_function(callback->arguments[1], &callee) ||
        !cc_method_of_function(callback->arguments[0], &caller) ||
        cc_is_same_method(caller, callee))
        return;
    cc_method_past *past = &cc_method_lock(callee)->past;
    *(past->inliner.module ? &past->latest_inliner : &past->inliner) = caller;
    cc_methods_unlock();
    cc_method_lock(caller)->past.has_inlined = true;
    cc_methods_unlock();
}

static void note_rejit_request(cc_call *request)
{
    bool with_inliners = request->activity == CC_API_Info_RequestReJITWithInliners;
    const uintptr_t *arguments = request->arguments + with_inliners;
    const ModuleID *modules = (const ModuleID *)arguments[1];
    const mdMethodDef *tokens = (const mdMethodDef *)arguments[2];
    for (uint32_t i = 0; modules && tokens && i < (uint32_t)arguments[0]; i++) {
        cc_method_past *past = &cc_method_lock((cc_method_id){modules[i], tokens[i]})->past;
        past->rejit_requested = true;
        past->inliners_requested |= with_inliners;
        cc_methods_unlock();
    }
}

static void check_inliner(const cc_rewrite *rewrite, const cc_method_past *past)
{
    cc_checked(CC_RULE_il_bypassed_inlining);
    if (past->inliner.module == 0 || past->inliners_requested)
        return;
    /* A caller whose module has unloaded is forgotten, and has no code any more. */
    cc_method_past caller = cc_method_now(past->inliner).past;
    cc_description name = {0};
    if (caller.compiled && !caller.rejit_requested &&
        cc_describe_method(past->inliner.module, past->inliner.token, &name))
        cc_report(cc_finding_about(rewrite, CC_RULE_il_bypassed_inlining),
                  "before the rewrite, the JIT was allowed to inline the method into %s; an "
                  "inlined copy runs without the rewrite",
                  cc_buffer_text(&name.name));
    cc_buffer_free(&name.name);
}

/* A runtime-async method's thunk is compiled before its body, and not from the method's IL. */
static bool had_il_compiled(cc_method_id method, const cc_method_past *past)
{
    return past->compiled &&
           (!past->only_compiled || cc_is_thunk(method, past->only_compiled) == CC_IL_ANSWER_NO);
}

void cc_check_earlier_code(const cc_rewrite *rewrite, const cc_method_past *past, bool is_first)
{
    /* Rewriting afresh for each compilation is harmless for as long as no offset moves. */
    cc_checked(CC_RULE_il_rewritten_late);
    if ((is_first || rewrite->before.size != rewrite->after.size) &&
        had_il_compiled(rewrite->method, past))
        cc_report(cc_finding_about(rewrite, CC_RULE_il_rewritten_late),
                  "the method was given a different body after it had been compiled; the new body "
                  "takes effect only if the method is compiled again");
    if (!is_first)
        return;
    cc_checked(CC_RULE_il_bypassed_precompiled);
    if (past->precompiled)
        report_precompiled(rewrite, true);
    check_inliner(rewrite, past);
}

bool cc_check_pinvoke(const cc_rewrite *rewrite)
{
    cc_checked(CC_RULE_il_bypassed_pinvoke);
    bool is_pinvoke = cc_is_pinvoke(rewrite->method);
    if (is_pinvoke)
        cc_report(cc_finding_about(rewrite, CC_RULE_il_bypassed_pinvoke),
                  "the method is a P/Invoke, so the runtime ignores its new body");
    return is_pinvoke;
}

void cc_check_rejit_inliners(const cc_rewrite *rewrite)
{
    cc_method_past past = cc_method_now(rewrite->method).past;
    check_inliner(rewrite, &past);
}

static const cc_observer observers[] = {
    {CC_FORWARD, note_rejit_request,
     CC_ONLY(CC_API_Info_RequestReJIT, CC_API_Info_RequestReJITWithInliners)},
    {CC_CHECK_CALLBACK, note_code,
     CC_ONLY(CC_ON_JITCompilationFinished, CC_ON_JITCachedFunctionSearchFinished)},
    {CC_NOTE_EFFECTS, note_inlining, CC_ONLY(CC_ON_JITInlining)},
    {0},
};
CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .observers = observers)
