#include <inttypes.h>

#include "trace/merge.h"
#include "trace/render/print.h"
#include "trace/render/views.h"

typedef struct text_view {
    const cc_trace *trace;
    FILE *out;
    cc_buffer line;
} text_view;

static void show_event(void *context, const cc_event *event)
{
    text_view *view = context;
    cc_buffer_truncate(&view->line, 0);
    if (event->sequence != 0)
        cc_buffer_printf(&view->line, "%" PRIu64 " t%" PRIu32 " ", event->sequence, event->thread);
    else
        cc_buffer_printf(&view->line, "- t%" PRIu32 " ", event->thread);
    cc_print_event(&view->line, view->trace, event, CC_STYLE_FULL);
    (void)fputs(cc_buffer_text(&view->line), view->out);
}

bool cc_show_text(const cc_trace *trace, FILE *out)
{
    text_view view = {.trace = trace, .out = out};
    bool shown = cc_trace_each_event(trace, show_event, &view) && !view.line.failed;
    cc_buffer_free(&view.line);
    return shown;
}
