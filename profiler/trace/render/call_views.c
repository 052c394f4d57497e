#include "trace/render/call_views.h"

#include "trace/cursor.h"
#include "trace/render/methods.h"

static bool has_calls(const cc_trace *trace)
{
    for (size_t i = 0; i < CC_COUNT(&trace->threads, cc_trace_thread_info); i++) {
        cc_cursor cursor = {.trace = trace,
                            .thread = &CC_ITEMS(&trace->threads, cc_trace_thread_info)[i]};
        bool found = false;
        for (cc_event event; !found && cc_cursor_next(&cursor, &event);)
            found = cc_hook_of(event.id) == CC_WORD_ENTER;
        /* If memory ran out, the view will say so. */
        if (!cc_cursor_close(&cursor) || found)
            return true;
    }
    return false;
}

const char *cc_lacking_for(bool (*view)(const cc_trace *, FILE *), const cc_trace *trace)
{
    bool needs_time = view == cc_show_chrome || view == cc_show_speedscope;
    if (!needs_time && view != cc_show_counts && view != cc_show_tree)
        return NULL;
    if (needs_time && !trace->timed)
        return "the trace has no times: record with --events calls,time";
    if (has_calls(trace))
        return NULL;
    return trace->incomplete ? "the trace has no calls, and is incomplete: recording stopped early"
                             : "the trace has no calls: record with --events calls, and with "
                               "patterns that match a method that runs";
}
