#include "trace/render/call_views.h"

#include "trace/cursor.h"
#include "trace/render/call_stack.h"
#include "trace/render/views.h"
#include "trace/roles.h"

static bool has_event(const cc_trace *trace, bool (*is_wanted)(const cc_trace *, const cc_event *))
{
    for (size_t i = 0; i < CC_COUNT(&trace->threads, cc_trace_thread_info); i++) {
        cc_cursor cursor = {.trace = trace,
                            .thread = &CC_ITEMS(&trace->threads, cc_trace_thread_info)[i]};
        bool found = false;
        for (cc_event event; !found && cc_cursor_next(&cursor, &event);)
            found = is_wanted(trace, &event);
        /* If memory ran out, the view will say so. */
        if (!cc_cursor_close(&cursor) || found)
            return true;
    }
    return false;
}

static bool is_shown_enter(const cc_trace *trace, const cc_event *event)
{
    return cc_hook_of(event->id) == CC_WORD_ENTER && !cc_is_hidden_event(trace, event);
}

static bool shows_calls(bool (*view)(const cc_trace *, FILE *))
{
    return view == cc_show_counts || view == cc_show_tree || view == cc_show_chrome ||
           view == cc_show_speedscope;
}

const char *cc_lacking_for(bool (*view)(const cc_trace *, FILE *), const cc_trace *trace)
{
    bool needs_time = view == cc_show_chrome || view == cc_show_speedscope;
    if (!shows_calls(view))
        return NULL;
    if (needs_time && !trace->timed)
        return "the trace has no times: record with --events calls,time";
    if (has_event(trace, is_shown_enter))
        return NULL;
    return trace->incomplete ? "the trace has no calls, and is incomplete: recording stopped early"
                             : "the trace has no calls: record with --events calls, and with "
                               "patterns that match a method that runs";
}

/* 0 if the trace does not say. Hooks are set at start-up, so its first thread would. */
static unsigned major_version(const cc_trace *trace)
{
    cc_cursor cursor = {.trace = trace, .thread = CC_ITEMS(&trace->threads, cc_trace_thread_info)};
    cc_text version = {0};
    for (cc_event event;
         cc_cursor_next(&cursor, &event) && cc_hook_of(event.id) == CC_WORD_RECORD;) {
        if (event.id == CC_EVENT_ProfilerReady)
            version = cc_field_text(&event.fields[0]);
    }
    cc_cursor_close(&cursor);
    unsigned major = 0;
    for (size_t i = 0; i < version.size && version.start[i] != '.'; i++)
        major = 10 * major + (unsigned)(version.start[i] - '0');
    return major;
}

static bool lacks_roles(const cc_trace *trace)
{
    return !trace->has_roles && trace->threads.size > 0 &&
           major_version(trace) >= CC_FIRST_ASYNC_RUNTIME;
}

static bool may_be_of_resumption(const cc_trace *trace, const cc_event *event)
{
    return event->id == CC_EVENT_Argument &&
           (!trace->has_roles ||
            cc_trace_name_of(trace, event->fields[0].value.symbol)->roles & CC_ROLE_AWAITABLE);
}

static const char *doubt_about_log(const cc_trace *trace)
{
    if (trace->has_arguments && (trace->roles & CC_ROLE_SUSPENDING || lacks_roles(trace)) &&
        has_event(trace, may_be_of_resumption))
        return "a runtime-async method is entered again each time that it resumes, with zero or "
               "null in place of each argument; the tree view marks those enters (resumed)";
    return NULL;
}

const char *cc_doubt_about(bool (*view)(const cc_trace *, FILE *), const cc_trace *trace)
{
    if (view == cc_show_text || view == cc_show_canonical)
        return doubt_about_log(trace);
    if (!shows_calls(view))
        return NULL;
    if (lacks_roles(trace))
        return "an older corcheck recorded it, so each resumption of a runtime-async method shows "
               "as a call, and later calls show under a suspended frame; record it again";
    if (cc_stack_doubts().unexplained_end)
        return "frames that return a task ended with no hook, suspension or exception; either the "
               "mask lacked MONITOR_EXCEPTIONS, or corcheck does not know how this runtime "
               "suspends";
    if (cc_stack_doubts().unfinished_suspension)
        return "the trace ends during a method's first suspension, so that is not marked, "
               "and a resumption from it shows as a call";
    return NULL;
}
