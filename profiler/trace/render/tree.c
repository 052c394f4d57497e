#include <inttypes.h>

#include "trace/render/call_views.h"
#include "trace/render/frames.h"
#include "trace/render/print.h"

/* Deeper frames give their depth as a number, or deep recursion would print mostly spaces. */
enum {
    DEEPEST_INDENT = 100
};

typedef struct tree_view {
    cc_methods methods;
    FILE *out;
} tree_view;

static void indent(FILE *out, size_t depth)
{
    if (depth <= DEEPEST_INDENT)
        (void)fprintf(out, "%*s", 2 * (int)depth, "");
    else
        (void)fprintf(out, "%*s[%zu] ", 2 * DEEPEST_INDENT, "", depth);
}

static void begin_thread(void *context, const cc_frame *first)
{
    tree_view *view = context;
    cc_buffer role = {0};
    cc_print_thread_role(&role, view->methods.trace, first->thread);
    (void)fprintf(view->out, "[thread t%" PRIu32 ":%s]\n", first->thread, cc_buffer_text(&role));
    view->methods.failed |= role.failed;
    cc_buffer_free(&role);
}

static void begin(void *context, const cc_frame *frame)
{
    tree_view *view = context;
    indent(view->out, frame->depth);
    (void)fputs(cc_buffer_text(&cc_method_at(&view->methods, frame->method)->name), view->out);
    (void)fputc('\n', view->out);
}

static void end(void *context, const cc_frame *frame)
{
    tree_view *view = context;
    if (frame->ending == CC_RETURNED)
        return;
    indent(view->out, frame->depth + 1);
    (void)fprintf(view->out, "(%s)\n", cc_ending_names[frame->ending]);
}

bool cc_show_tree(const cc_trace *trace, FILE *out)
{
    tree_view view = {.methods.trace = trace, .out = out};
    cc_each_frame(&view.methods, &(cc_frame_visitor){&view, begin_thread, NULL, begin, end});
    return cc_methods_free(&view.methods);
}
