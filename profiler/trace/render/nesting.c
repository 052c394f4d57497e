#include "trace/render/nesting.h"

#include "api/api.h"
#include "trace/hook_events.h"
#include "trace/roles.h"

typedef struct span {
    cc_event_id opener;
    uint32_t subject;
    uint64_t exceptions; /* the thread's count when it began */
} span;

#define SPANS(X)                                                                                   \
    X(ClassLoadStarted, ClassLoadFinished)                                                         \
    X(ClassUnloadStarted, ClassUnloadFinished)                                                     \
    X(ModuleUnloadStarted, ModuleUnloadFinished)                                                   \
    X(AssemblyUnloadStarted, AssemblyUnloadFinished)                                               \
    X(JITCompilationStarted, JITCompilationFinished)                                               \
    X(DynamicMethodJITCompilationStarted, DynamicMethodJITCompilationFinished)                     \
    X(ReJITCompilationStarted, ReJITCompilationFinished)                                           \
    X(ExceptionSearchFunctionEnter, ExceptionSearchFunctionLeave)                                  \
    X(ExceptionSearchFilterEnter, ExceptionSearchFilterLeave)                                      \
    X(ExceptionUnwindFunctionEnter, ExceptionUnwindFunctionLeave)                                  \
    X(ExceptionUnwindFinallyEnter, ExceptionUnwindFinallyLeave)                                    \
    X(ExceptionCatcherEnter, ExceptionCatcherLeave)                                                \
    X(RuntimeSuspendStarted, RuntimeSuspendFinished)                                               \
    X(RuntimeResumeStarted, RuntimeResumeFinished)                                                 \
    X(FunctionEnter, FunctionLeave)                                                                \
    X(FunctionEnter2, FunctionLeave2)                                                              \
    X(FunctionEnter3, FunctionLeave3)                                                              \
    X(FunctionEnter3WithInfo, FunctionLeave3WithInfo)                                              \
    X(ProbeEnter, ProbeLeave)

#define OPENS(opener, closer) [CC_EVENT_##opener] = true,
static const bool opens[CC_EVENT_LIMIT] = {SPANS(OPENS)};

#define CLOSES(opener, closer) [CC_EVENT_##closer] = CC_EVENT_##opener,
static const cc_event_id opener_of[CC_EVENT_LIMIT] = {
    [CC_EVENT_RuntimeSuspendAborted] = CC_EVENT_RuntimeSuspendStarted,
    [CC_EVENT_FunctionTailcall] = CC_EVENT_FunctionEnter,
    [CC_EVENT_FunctionTailcall2] = CC_EVENT_FunctionEnter2,
    [CC_EVENT_FunctionTailcall3] = CC_EVENT_FunctionEnter3,
    [CC_EVENT_FunctionTailcall3WithInfo] = CC_EVENT_FunctionEnter3WithInfo,
    /* These two close only when their reason is RETURN, and otherwise open. */
    [CC_EVENT_ManagedToUnmanagedTransition] = CC_EVENT_UnmanagedToManagedTransition,
    [CC_EVENT_UnmanagedToManagedTransition] = CC_EVENT_ManagedToUnmanagedTransition,
    SPANS(CLOSES)};

static bool is_transition_call(const cc_event *event)
{
    return (event->id == CC_EVENT_ManagedToUnmanagedTransition ||
            event->id == CC_EVENT_UnmanagedToManagedTransition) &&
           event->fields[1].value.number == COR_PRF_TRANSITION_CALL;
}

static uint32_t subject_of(const cc_event *event)
{
    return cc_event_types[event->id].field_count > 0 ? event->fields[0].value.symbol : 0;
}

/* Whether a span from `first` on began since the last exception, and so should have ended. */
static bool any_left_open(const cc_nesting *nesting, const cc_buffer *stack, size_t first)
{
    size_t count = CC_COUNT(stack, span);
    return first < count && CC_ITEMS(stack, span)[count - 1].exceptions == nesting->exceptions;
}

static cc_buffer *stack_for(cc_nesting *nesting, const cc_event *event)
{
    bool is_step = event->id >= CC_EVENT_ExceptionSearchFunctionEnter &&
                   event->id <= CC_EVENT_ExceptionCatcherLeave;
    return is_step ? &nesting->exception_steps : &nesting->spans;
}

static bool close_innermost(cc_buffer *stack, cc_event_id opener)
{
    size_t count = CC_COUNT(stack, span);
    bool closes = count > 0 && CC_ITEMS(stack, span)[count - 1].opener == opener;
    if (closes)
        cc_buffer_truncate(stack, (count - 1) * sizeof(span));
    return closes;
}

static const char *close_span(cc_nesting *nesting, const cc_trace *trace, const cc_event *event)
{
    cc_buffer *stack = stack_for(nesting, event);
    /* A search with no catcher ends with the unwind's Leave, and its last unwind with none. */
    if (event->id == CC_EVENT_ExceptionUnwindFunctionLeave &&
        close_innermost(stack, CC_EVENT_ExceptionSearchFunctionEnter))
        return NULL;
    /* What is thrown in a filter's own frame gets no further than the start of its search. */
    if (event->id == CC_EVENT_ExceptionSearchFilterLeave &&
        !close_innermost(stack, CC_EVENT_ExceptionUnwindFunctionEnter))
        close_innermost(stack, CC_EVENT_ExceptionSearchFunctionEnter);

    uint32_t subject = subject_of(event);
    for (size_t i = CC_COUNT(stack, span); i-- > 0;) {
        span open = CC_ITEMS(stack, span)[i];
        if (open.opener == opener_of[event->id] &&
            (subject == 0 || cc_trace_compare_names(trace, open.subject, subject) == 0)) {
            bool skips = any_left_open(nesting, stack, i + 1);
            cc_buffer_truncate(stack, i * sizeof open);
            return skips ? "something that began inside it has not ended" : NULL;
        }
    }
    /* What began before an attach lies outside all that has begun since. */
    return nesting->joined_late && !any_left_open(nesting, stack, 0) ? NULL
                                                                     : "it ends what did not begin";
}

/* A call that suspends leaves its thread with no event, and may end on another. */
static bool may_suspend(const cc_trace *trace, const cc_event *event)
{
    bool is_call = cc_hook_of(event->id) != CC_WORD_RECORD || event->id == CC_EVENT_ProbeEnter ||
                   event->id == CC_EVENT_ProbeLeave;
    return trace->roles && is_call &&
           cc_trace_name_of(trace, subject_of(event))->roles & CC_ROLE_AWAITABLE;
}

bool cc_nesting_take(cc_nesting *nesting, const cc_trace *trace, const cc_event *event,
                     const char **problem)
{
    if (may_suspend(trace, event))
        return false;
    nesting->exceptions += event->id == CC_EVENT_ExceptionThrown ||
                           event->id == CC_EVENT_ExceptionCatcherEnter ||
                           event->id == CC_EVENT_ExceptionCatcherLeave;
    if (opens[event->id] || is_transition_call(event)) {
        cc_buffer_append(stack_for(nesting, event),
                         &(span){event->id, subject_of(event), nesting->exceptions}, sizeof(span));
        /* A runtime-async method's thunk catches with no ExceptionCatcherEnter. */
        nesting->exceptions += event->id == CC_EVENT_ExceptionUnwindFunctionEnter &&
                               subject_of(event) == nesting->catcher;
        return false;
    }
    if (event->id == CC_EVENT_ExceptionSearchCatcherFound)
        nesting->catcher = subject_of(event);
    if (opener_of[event->id]) {
        *problem = close_span(nesting, trace, event);
        return true;
    }
    bool own_end = event->id == CC_EVENT_ThreadDestroyed &&
                   cc_trace_name_of(trace, subject_of(event))->thread == event->thread;
    bool open = any_left_open(nesting, &nesting->spans, 0) ||
                any_left_open(nesting, &nesting->exception_steps, 0);
    *problem = open ? "something on the thread has not ended" : NULL;
    return own_end;
}

bool cc_nesting_free(cc_nesting *nesting)
{
    bool failed = nesting->spans.failed || nesting->exception_steps.failed;
    cc_buffer_free(&nesting->spans);
    cc_buffer_free(&nesting->exception_steps);
    return !failed;
}
