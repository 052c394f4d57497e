/* A frame that an exception ends gets no hook, so the exception callbacks must be followed. They
 * also come for frames that have no hooks, and some never come: see each handler. */
#include "trace/render/frames.h"

#include "trace/cursor.h"
#include "trace/render/call_stack.h"
#include "trace/roles.h"

const char *const cc_ending_names[] = {[CC_TAIL_CALLED] = "tail call",
                                       [CC_UNWOUND] = "unwound",
                                       [CC_SUSPENDED] = "suspended",
                                       [CC_NOT_ENDED] = "not ended"};

/* An ExceptionUnwindFunctionEnter that has not been answered. */
typedef struct unwind {
    bool active;
    bool hooked; /* its frame is the innermost on the stack */
    cc_function function;
    bool has_left; /* its ExceptionUnwindFunctionLeave has come */
} unwind;

/* A finally block that an exception is running. One that throws is never said to end. */
typedef struct finally {
    unwind interrupted;
    size_t depth;
    uint64_t position; /* on the native stack; 0 if the trace does not say */
} finally;

/* One block's two positions differ by less than this, and a nested exception takes more. */
enum {
    POSITION_SLACK = 1024
};

/* The exception that is searching for a catcher. */
typedef struct search {
    bool begun;
    unwind thrower; /* the first frame searched */
} search;

/* A filter runs on top of the frame that threw, and no exception gets out of it. */
typedef struct filter {
    size_t depth, finallys;
    search interrupted;
} filter;

typedef struct walk {
    cc_methods *methods;
    cc_call_stack stack;
    search searching;
    unwind unwinding;
    cc_buffer finallys, filters;
} walk;

#define LAST(buffer, type)                                                                         \
    ((buffer)->size ? &CC_ITEMS(buffer, type)[CC_COUNT(buffer, type) - 1] : NULL)
#define DROP_LAST(buffer, type) cc_buffer_truncate(buffer, (buffer)->size - sizeof(type))

static size_t depth_of(const walk *own)
{
    return cc_stack_depth(&own->stack);
}

static void drop_ended_finallys(walk *own)
{
    for (const finally *last;
         (last = LAST(&own->finallys, finally)) && last->depth > depth_of(own);)
        DROP_LAST(&own->finallys, finally);
}

static void unwind_to(walk *own, size_t remaining)
{
    cc_stack_end_frames(&own->stack, remaining, CC_UNWOUND);
    drop_ended_finallys(own);
}

/* The depth of the function's innermost frame; 0 if it has none that the running code could reach.
 */
static size_t find_frame(const walk *own, cc_function function)
{
    const filter *running = LAST(&own->filters, filter);
    return cc_stack_find(&own->stack, function, running ? running->depth : 0);
}

/* Ends the frames above the function's innermost one, which ended without a word. False if it has
 * none. */
static bool uncover(walk *own, cc_function function)
{
    size_t depth = find_frame(own, function);
    if (depth != 0)
        unwind_to(own, depth);
    return depth != 0;
}

/* The last frame before the runtime's native code gets no ExceptionUnwindFunctionLeave, so this is
 * also called when anything else shows that the unwind is over. */
static void finish_unwind(walk *own)
{
    unwind done = own->unwinding;
    if (!done.active)
        return;
    own->unwinding.active = false;
    /* A thunk catches with no ExceptionCatcherEnter. Neither it nor its body is ever that last
     * frame. */
    if (cc_method_at(own->methods, done.function.method)->roles & CC_ROLE_THUNKED && !done.has_left)
        return;
    if (done.hooked && uncover(own, done.function))
        unwind_to(own, depth_of(own) - 1);
}

static void take_hook(walk *own, cc_word_tag hook, cc_function function)
{
    if (own->unwinding.active && !cc_method_at(own->methods, function.method)->dispatches)
        finish_unwind(own);
    if (hook == CC_WORD_ENTER) {
        cc_stack_enter(&own->stack, function);
        return;
    }
    size_t depth = find_frame(own, function);
    if (depth != 0) {
        cc_stack_leave(&own->stack, depth, hook == CC_WORD_LEAVE ? CC_RETURNED : CC_TAIL_CALLED);
        drop_ended_finallys(own);
    }
}

static void search_frame(walk *own, cc_function function)
{
    if (!own->searching.begun)
        own->searching =
            (search){true, {true, cc_stack_has_on_top(&own->stack, function), function, false}};
}

/* An exception that a filter will swallow may skip both callbacks for the frame that threw. */
static void unwind_frame(walk *own, cc_function function)
{
    finish_unwind(own);
    if (own->searching.thrower.function.method != function.method) {
        own->unwinding = own->searching.thrower;
        finish_unwind(own);
    }
    own->searching.thrower.active = false;
    own->unwinding = (unwind){true, uncover(own, function), function, false};
}

/* Forgets the blocks that lay below `position`, on a stack that grows down: they threw. */
static void drop_finallys_below(walk *own, uint64_t position)
{
    for (const finally *last; (last = LAST(&own->finallys, finally)) && last->position < position;)
        DROP_LAST(&own->finallys, finally);
}

static void place_finally(walk *own, uint64_t position)
{
    const finally *last = LAST(&own->finallys, finally);
    if (!last)
        return;
    finally placed = {last->interrupted, last->depth, position};
    drop_finallys_below(own, position + 1);
    cc_buffer_append(&own->finallys, &placed, sizeof placed);
}

/* If the trace has positions, it is the event with one that counts. */
static void leave_finally(walk *own, uint64_t position)
{
    finish_unwind(own);
    drop_finallys_below(own, position > POSITION_SLACK ? position - POSITION_SLACK : 0);
    const finally *last = LAST(&own->finallys, finally);
    if (last && (position != 0 || last->position == 0)) {
        own->unwinding = last->interrupted;
        DROP_LAST(&own->finallys, finally);
    }
}

static void leave_filter(walk *own)
{
    own->unwinding.active = false;
    const filter *last = LAST(&own->filters, filter);
    if (!last)
        return;
    unwind_to(own, last->depth);
    own->searching = last->interrupted;
    if (last->finallys < own->finallys.size)
        cc_buffer_truncate(&own->finallys, last->finallys);
    DROP_LAST(&own->filters, filter);
}

static void take_event(walk *own, const cc_event *event)
{
    cc_word_tag hook = cc_hook_of(event->id);
    cc_function function = {CC_NO_METHOD, 0};
    if (hook != CC_WORD_RECORD || event->id == CC_EVENT_ExceptionUnwindFunctionEnter ||
        event->id == CC_EVENT_ExceptionSearchFunctionEnter) {
        function.symbol = event->fields[0].value.symbol;
        function.method = cc_method_for(own->methods, function.symbol);
        if (own->methods->failed)
            return;
    }
    switch (event->id) {
    case CC_EVENT_ExceptionUnwindFunctionEnter:
        unwind_frame(own, function);
        break;
    case CC_EVENT_ExceptionUnwindFunctionLeave:
        own->unwinding.has_left = true;
        finish_unwind(own);
        break;
    case CC_EVENT_ExceptionThrown:
        finish_unwind(own);
        own->searching = (search){0};
        own->stack.exceptions++;
        break;
    case CC_EVENT_ExceptionSearchFunctionEnter:
        search_frame(own, function);
        break;
    case CC_EVENT_ExceptionCatcherEnter: /* the frame stays */
        own->unwinding.active = false;
        break;
    case CC_EVENT_ExceptionUnwindFinallyEnter:
        cc_buffer_append(&own->finallys, &(finally){own->unwinding, depth_of(own), 0},
                         sizeof(finally));
        own->unwinding.active = false;
        break;
    case CC_EVENT_ExceptionUnwindFinallyLeave:
        leave_finally(own, 0);
        break;
    case CC_EVENT_FinallyBegan:
        place_finally(own, event->fields[0].value.number);
        break;
    case CC_EVENT_FinallyEnded:
        leave_finally(own, event->fields[0].value.number);
        break;
    case CC_EVENT_ExceptionSearchFilterEnter:
        cc_buffer_append(&own->filters,
                         &(filter){depth_of(own), own->finallys.size, own->searching},
                         sizeof(filter));
        break;
    case CC_EVENT_ExceptionSearchFilterLeave:
        leave_filter(own);
        break;
    default:
        if (hook != CC_WORD_RECORD)
            take_hook(own, hook, function);
    }
}

static void walk_thread(cc_methods *methods, const cc_frame_visitor *visitor,
                        const cc_trace_thread_info *thread)
{
    walk own = {.methods = methods, .stack = {methods, visitor, .thread = thread->number}};
    cc_cursor cursor = {.trace = methods->trace, .thread = thread};
    for (cc_event event; !methods->failed && cc_cursor_next(&cursor, &event);) {
        own.stack.now = event.time;
        take_event(&own, &event);
        methods->failed |= own.stack.frames.failed || own.finallys.failed || own.filters.failed;
    }
    methods->failed |= !cc_cursor_close(&cursor);
    finish_unwind(&own);
    cc_stack_close(&own.stack);
    cc_buffer_free(&own.finallys);
    cc_buffer_free(&own.filters);
}

static void walk_threads(cc_methods *methods, const cc_frame_visitor *visitor)
{
    const cc_buffer *threads = &methods->trace->threads;
    for (size_t i = 0; i < CC_COUNT(threads, cc_trace_thread_info); i++)
        walk_thread(methods, visitor, &CC_ITEMS(threads, cc_trace_thread_info)[i]);
}

void cc_each_frame(cc_methods *methods, const cc_frame_visitor *visitor)
{
    if (methods->trace->roles & CC_ROLE_AWAITABLE)
        walk_threads(methods, NULL);
    walk_threads(methods, visitor);
}
