/* The il rule about a body of the subject's that the JIT rejects.
 *
 * The runtime tells a profiler nothing when the JIT throws: the compilation's Finished callback
 * just never comes. At tier-up it even swallows the exception. So the
 * layer notes how deep in its thread's stack each such compilation began. It has failed once that
 * thread is seen above that depth: throwing an exception, compiling again, waiting or ending. */
#include <stdlib.h>

#include "asm/machine.h"
#include "base/pattern.h"
#include "layer/core/part.h"
#include "layer/core/thread.h"
#include "layer/rules/jit/blame.h"
#include "layer/state/mask.h"
#include "os/tasks.h"

enum {
    /* The callbacks' frames differ by less than this, and the JIT's own take far more. */
    SAME_DEPTH = 512,
    /* Further above than this, a stack pointer is an emulator's own. */
    FARTHEST_ABOVE = 64 << 10,
    MOST_WAITS = 200, /* of a millisecond, at Shutdown, for threads that are still running */
};

typedef struct compilation {
    FunctionID function;
    cc_method_id method;
    ReJITID version;
    uint32_t codes; /* how many times this version had been compiled, or found precompiled */
    uintptr_t depth;
    ThreadID thread;
    uint32_t os_thread;
    struct compilation *next;
} compilation;

static compilation *in_progress; /* newest first */
static cc_lock in_progress_lock = CC_LOCK_INITIALIZER;
static atomic_uint how_many;

typedef bool choice(const compilation *each, uintptr_t key);

static compilation *take(choice *is_chosen, uintptr_t key)
{
    if (how_many == 0)
        return NULL;
    cc_lock_take(&in_progress_lock);
    compilation **link = &in_progress;
    while (*link && !is_chosen(*link, key))
        link = &(*link)->next;
    compilation *taken = *link;
    if (taken) {
        *link = taken->next;
        how_many--;
    }
    cc_lock_drop(&in_progress_lock);
    if (taken)
        cc_watch_exceptions(cc_info(), false);
    return taken;
}

static bool is_here(const compilation *each)
{
    return each->os_thread == cc_this_thread()->os_thread;
}

static bool is_here_for(const compilation *each, uintptr_t function)
{
    return is_here(each) && each->function == function;
}

static bool is_here_below(const compilation *each, uintptr_t depth)
{
    return is_here(each) && each->depth < depth + SAME_DEPTH;
}

static bool is_of_thread(const compilation *each, uintptr_t thread)
{
    return each->thread == thread;
}

static bool is_of_module(const compilation *each, uintptr_t module)
{
    return each->method.module == module;
}

static bool is_any(const compilation *each, uintptr_t unused)
{
    (void)each, (void)unused;
    return true;
}

static void append_cause(cc_buffer *out, const compilation *failed, const cc_exception *exception)
{
    if (exception->type.size == 0) {
        cc_buffer_puts(out, failed->codes > 0
                                ? "; the runtime hides such a failure at tier-up, and keeps the "
                                  "method's earlier code"
                                : "");
        return;
    }
    cc_buffer_printf(out, " with %s", exception->type.data);
    if (exception->message.size > 0)
        cc_buffer_printf(out, ": %s", exception->message.data);
    else if (exception->missing.size > 0)
        cc_buffer_printf(out, " for %s", exception->missing.data);
}

static void note_refusal(cc_method_id method)
{
    cc_method_state *state = cc_method_lock(method);
    bool is_news = !state->refused_by_jit;
    state->refused_by_jit = true;
    cc_methods_unlock();
    if (is_news)
        cc_log_rejection(method, &cc_rules[CC_RULE_il_jit_rejected]);
}

static bool may_come_of_a_definition(const cc_exception *exception)
{
    return cc_patterns_match("System.TypeLoadException\nSystem.BadImageFormatException",
                             cc_buffer_text(&exception->type));
}

/* Frees the compilation. */
static void judge(compilation *failed, const cc_exception *exception)
{
    cc_given_body given;
    if (cc_given_body_of(failed->method, failed->version != 0, &given)) {
        cc_rewrite rewrite = {failed->method, cc_method_now(failed->method).original,
                              cc_bytes_of(&given.bytes), .origin = given.origin};
        uint32_t offset;
        cc_culprit blame = cc_culprit_of(&rewrite, given.had_compiled, exception, &offset);
        cc_buffer history = {0}, cause = {0};
        cc_append_listings(&history, &rewrite, offset);
        append_cause(&cause, failed, exception);
        if (cc_lacks_apply(&rewrite, exception))
            cc_buffer_puts(&cause, "; a type that is defined after its module has loaded is found "
                                   "by name only after ApplyMetaData");
        cc_finding finding = cc_finding_about(&rewrite, CC_RULE_il_jit_rejected);
        finding.history = cc_buffer_text(&history);
        finding.of_no_callback = true;
        finding.scope = may_come_of_a_definition(exception) ? failed->method.module : 0;
        finding.harmless = blame == CC_CULPRIT_UNSURE;
        if (blame == CC_CULPRIT_REWRITE)
            note_refusal(failed->method);
        if (blame != CC_CULPRIT_ELSEWHERE)
            cc_report(finding, "the JIT rejected the new body%s%s",
                      finding.harmless ? ", as it might have the original," : "",
                      cc_buffer_text(&cause));
        cc_buffer_free(&history);
        cc_buffer_free(&cause);
        cc_buffer_free(&given.bytes);
    }
    free(failed);
}

static uint32_t codes_of(const compilation *each)
{
    ICorProfilerInfo12 *info = cc_info();
    uint32_t count;
    return info && SUCCEEDED(CC_CALL(info, GetNativeCodeStartAddresses, each->function,
                                     each->version, 0, &count, NULL))
               ? count
               : UINT32_MAX;
}

/* Once the process has begun to end, the runtime may drop the callback of one that succeeds. */
static void judge_ended(compilation *ended)
{
    if (ended->codes != UINT32_MAX && codes_of(ended) == ended->codes)
        judge(ended, &(cc_exception){0});
    else
        free(ended);
}

static void judge_all(choice *has_failed, uintptr_t key)
{
    for (compilation *failed; (failed = take(has_failed, key));)
        judge_ended(failed);
}

static void check_earlier(cc_call *started)
{
    judge_all(is_here_below, (uintptr_t)started);
}

static void begin(cc_call *started)
{
    bool is_rejit = started->activity == CC_ON_ReJITCompilationStarted;
    compilation begun = {.function = started->arguments[0],
                         .version = is_rejit ? started->arguments[1] : 0,
                         .depth = (uintptr_t)started,
                         .os_thread = cc_this_thread()->os_thread};
    ICorProfilerInfo12 *info = cc_has_given_bodies() ? cc_info() : NULL;
    if (!info || !cc_method_of_function(begun.function, &begun.method) ||
        !cc_given_body_of(begun.method, is_rejit, NULL))
        return;
    compilation *kept = malloc(sizeof *kept);
    if (!kept)
        return;
    cc_checked(CC_RULE_il_jit_rejected);
    begun.codes = codes_of(&begun);
    CC_CALL(info, GetCurrentThreadID, &begun.thread);
    cc_watch_compilation(info);
    cc_watch_exceptions(info, true);
    cc_lock_take(&in_progress_lock);
    *kept = begun;
    kept->next = in_progress;
    in_progress = kept;
    how_many++;
    cc_lock_drop(&in_progress_lock);
}

static void finish(cc_call *finished)
{
    free(take(is_here_for, finished->arguments[0]));
    judge_all(is_here_below, (uintptr_t)finished);
}

/* From .NET 9, the frames that dispatch an exception are managed too. */
static HRESULT find_thrower(FunctionID function, CodeAddress ip, FrameInfo frame, uint32_t size,
                            const uint8_t *registers, void *depth)
{
    (void)ip, (void)frame;
    if (function == 0 || cc_function_matches(function, "System.Runtime.EH::*"))
        return S_OK;
    if (registers && size >= CC_CONTEXT_STACK_POINTER + sizeof(uintptr_t))
        memcpy(depth, registers + CC_CONTEXT_STACK_POINTER, sizeof(uintptr_t));
    return S_FALSE;
}

static bool is_any_here(void)
{
    cc_lock_take(&in_progress_lock);
    const compilation *each = in_progress;
    while (each && !is_here(each))
        each = each->next;
    cc_lock_drop(&in_progress_lock);
    return each;
}

/* The JIT runs managed code, such as the app's assembly resolvers, which may throw and catch. */
static void check_exception(cc_call *thrown)
{
    ICorProfilerInfo12 *info = how_many > 0 && is_any_here() ? cc_info() : NULL;
    uintptr_t depth = 0;
    if (info)
        cc_walk_own_stack(info, find_thrower, &depth);
    compilation *failed = depth ? take(is_here_below, depth) : NULL;
    if (!failed)
        return;
    cc_exception exception = cc_read_exception(info, thrown->arguments[0]);
    judge(failed, &exception);
    cc_exception_free(&exception);
}

static void check_thread(cc_call *destroyed)
{
    judge_all(is_of_thread, destroyed->arguments[0]);
}

/* A collectible module does not unload while one of its methods is being compiled. */
static void check_module(cc_call *unload_started)
{
    judge_all(is_of_module, unload_started->arguments[0]);
}

/* Another thread's compilation may just not have ended yet. */
static void check_the_rest(cc_call *shutdown)
{
    judge_all(is_here_below, (uintptr_t)shutdown);
    unsigned waits = 0;
    for (compilation *each; (each = take(is_any, 0));) {
        uintptr_t stack;
        while (!(stack = cc_blocked_threads_stack(each->os_thread)) &&
               codes_of(each) == each->codes && waits++ < MOST_WAITS)
            cc_sleep_milliseconds(1);
        if (stack - each->depth < FARTHEST_ABOVE)
            judge_ended(each);
        else
            free(each);
    }
}

static void forget(void)
{
    for (compilation *next; in_progress; in_progress = next) {
        next = in_progress->next;
        free(in_progress);
    }
    how_many = 0;
}

#define STARTED CC_ON_JITCompilationStarted, CC_ON_ReJITCompilationStarted

static const cc_observer observers[] = {
    {CC_CHECK_CALLBACK, check_earlier, CC_ONLY(STARTED)},
    {CC_NOTE_EFFECTS, begin, CC_ONLY(STARTED)},
    {CC_CHECK_CALLBACK, finish,
     CC_ONLY(CC_ON_JITCompilationFinished, CC_ON_ReJITCompilationFinished)},
    {CC_CHECK_CALLBACK, check_exception, CC_ONLY(CC_ON_ExceptionThrown)},
    {CC_CHECK_CALLBACK, check_thread, CC_ONLY(CC_ON_ThreadDestroyed)},
    {CC_CHECK_CALLBACK, check_module, CC_ONLY(CC_ON_ModuleUnloadStarted)},
    {CC_CHECK_CALLBACK, check_the_rest, CC_ONLY(CC_ON_Shutdown)},
    {0},
};
CC_REGISTER_PART(forget, .observers = observers)
