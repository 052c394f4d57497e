/* A frame that an exception ends gets no hook, so the exception callbacks must be followed. They
 * also come for frames that have no hooks, and some never come: see each handler. */
#include "trace/render/frames.h"

#include "trace/cursor.h"

const char *const cc_ending_names[] = {
    [CC_TAIL_CALLED] = "tail call", [CC_UNWOUND] = "unwound", [CC_NOT_ENDED] = "not ended"};

/* An ExceptionUnwindFunctionEnter that has not been answered. */
typedef struct unwind {
    bool active;
    bool hooked; /* its frame is the innermost on the stack */
    uint32_t method;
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
    const cc_frame_visitor *visitor;
    uint32_t thread;
    bool has_frames;
    uint64_t now;
    search searching;
    unwind unwinding;
    cc_buffer stack; /* uint32_t: methods */
    cc_buffer finallys, filters;
} walk;

#define LAST(buffer, type)                                                                         \
    ((buffer)->size ? &CC_ITEMS(buffer, type)[CC_COUNT(buffer, type) - 1] : NULL)
#define DROP_LAST(buffer, type) cc_buffer_truncate(buffer, (buffer)->size - sizeof(type))

static size_t depth_of(const walk *own)
{
    return CC_COUNT(&own->stack, uint32_t);
}

static void begin_frame(walk *own, uint32_t method)
{
    const cc_frame_visitor *visitor = own->visitor;
    cc_frame frame = {own->thread, method, depth_of(own), own->now, CC_NOT_ENDED};
    cc_buffer_append(&own->stack, &method, sizeof method);
    if (own->stack.failed)
        return;
    if (!own->has_frames)
        visitor->begin_thread(visitor->context, &frame);
    own->has_frames = true;
    cc_method_at(own->methods, method)->calls++;
    visitor->begin(visitor->context, &frame);
}

static void end_frames(walk *own, size_t remaining, cc_ending ending)
{
    for (size_t depth = depth_of(own); depth > remaining; depth--) {
        uint32_t method = CC_ITEMS(&own->stack, uint32_t)[depth - 1];
        cc_frame frame = {own->thread, method, depth - 1, own->now, ending};
        own->visitor->end(own->visitor->context, &frame);
        cc_method_at(own->methods, method)->calls--;
        DROP_LAST(&own->stack, uint32_t);
    }
    for (const finally *last; (last = LAST(&own->finallys, finally)) && last->depth > remaining;)
        DROP_LAST(&own->finallys, finally);
}

/* Ends the frames above the method's innermost one, which ended without a word. False if it has
 * none that the running code could reach. A method's `calls` counts its open frames, so that one
 * without hooks costs no search. */
static bool uncover(walk *own, uint32_t method)
{
    const filter *running = LAST(&own->filters, filter);
    size_t depth = cc_method_at(own->methods, method)->calls ? depth_of(own) : 0;
    for (; depth > (running ? running->depth : 0); depth--) {
        if (CC_ITEMS(&own->stack, uint32_t)[depth - 1] == method) {
            end_frames(own, depth, CC_UNWOUND);
            return true;
        }
    }
    return false;
}

/* The last frame before the runtime's native code gets no ExceptionUnwindFunctionLeave, so this is
 * also called when anything else shows that the unwind is over. */
static void finish_unwind(walk *own)
{
    unwind done = own->unwinding;
    if (!done.active)
        return;
    own->unwinding.active = false;
    if (done.hooked && uncover(own, done.method))
        end_frames(own, depth_of(own) - 1, CC_UNWOUND);
}

static void take_hook(walk *own, cc_word_tag hook, uint32_t method)
{
    if (own->unwinding.active && !cc_method_at(own->methods, method)->dispatches)
        finish_unwind(own);
    if (hook == CC_WORD_ENTER)
        begin_frame(own, method);
    else if (uncover(own, method))
        end_frames(own, depth_of(own) - 1, hook == CC_WORD_LEAVE ? CC_RETURNED : CC_TAIL_CALLED);
}

static void search_frame(walk *own, uint32_t method)
{
    if (own->searching.begun)
        return;
    const uint32_t *top = LAST(&own->stack, uint32_t);
    own->searching = (search){true, {true, top && *top == method, method}};
}

/* An exception that a filter will swallow may skip both callbacks for the frame that threw. */
static void unwind_frame(walk *own, uint32_t method)
{
    finish_unwind(own);
    if (own->searching.thrower.method != method) {
        own->unwinding = own->searching.thrower;
        finish_unwind(own);
    }
    own->searching.thrower.active = false;
    own->unwinding = (unwind){true, uncover(own, method), method};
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
    end_frames(own, last->depth, CC_UNWOUND);
    own->searching = last->interrupted;
    if (last->finallys < own->finallys.size)
        cc_buffer_truncate(&own->finallys, last->finallys);
    DROP_LAST(&own->filters, filter);
}

static void take_event(walk *own, const cc_event *event)
{
    cc_word_tag hook = cc_hook_of(event->id);
    uint32_t method = CC_NO_METHOD;
    if (hook != CC_WORD_RECORD || event->id == CC_EVENT_ExceptionUnwindFunctionEnter ||
        event->id == CC_EVENT_ExceptionSearchFunctionEnter) {
        method = cc_method_for(own->methods, event->fields[0].value.symbol);
        if (own->methods->failed)
            return;
    }
    switch (event->id) {
    case CC_EVENT_ExceptionUnwindFunctionEnter:
        unwind_frame(own, method);
        break;
    case CC_EVENT_ExceptionUnwindFunctionLeave:
        finish_unwind(own);
        break;
    case CC_EVENT_ExceptionThrown:
        finish_unwind(own);
        own->searching = (search){0};
        break;
    case CC_EVENT_ExceptionSearchFunctionEnter:
        search_frame(own, method);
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
            take_hook(own, hook, method);
    }
}

static void walk_thread(cc_methods *methods, const cc_frame_visitor *visitor,
                        const cc_trace_thread_info *thread)
{
    walk own = {.methods = methods, .visitor = visitor, .thread = thread->number};
    cc_cursor cursor = {.trace = methods->trace, .thread = thread};
    for (cc_event event; !methods->failed && cc_cursor_next(&cursor, &event);) {
        own.now = event.time;
        take_event(&own, &event);
        methods->failed |= own.stack.failed || own.finallys.failed || own.filters.failed;
    }
    methods->failed |= !cc_cursor_close(&cursor);
    finish_unwind(&own);
    end_frames(&own, 0, CC_NOT_ENDED);
    if (own.has_frames && visitor->end_thread)
        visitor->end_thread(visitor->context, own.now);
    cc_buffer_free(&own.stack);
    cc_buffer_free(&own.finallys);
    cc_buffer_free(&own.filters);
}

void cc_each_frame(cc_methods *methods, const cc_frame_visitor *visitor)
{
    const cc_buffer *threads = &methods->trace->threads;
    for (size_t i = 0; i < CC_COUNT(threads, cc_trace_thread_info); i++)
        walk_thread(methods, visitor, &CC_ITEMS(threads, cc_trace_thread_info)[i]);
}
