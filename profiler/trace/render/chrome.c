#include <inttypes.h>

#include "trace/render/call_views.h"
#include "trace/render/frames.h"

typedef struct chrome_view {
    cc_methods methods;
    FILE *out;
    const char *separator;
} chrome_view;

/* The system reuses its thread IDs, so `tid` is the trace's own number. `ts` is in microseconds. */
static void open_event(chrome_view *view, char phase, const char *name, const cc_frame *frame)
{
    (void)fprintf(view->out,
                  "%s\n{\"ph\":\"%c\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"ts\":%" PRIu64
                  ".%03" PRIu64 ",\"name\":%s",
                  view->separator, phase, view->methods.trace->process, frame->thread,
                  frame->time / 1000, frame->time % 1000, name);
    view->separator = ",";
}

static void begin_thread(void *context, const cc_frame *first)
{
    chrome_view *view = context;
    open_event(view, 'M', "\"thread_name\"", first);
    (void)fputs(",\"args\":{\"name\":", view->out);
    cc_put_thread_json(&view->methods, first->thread, view->out);
    (void)fputs("}}", view->out);
}

/* How a frame ended is left out: speedscope pairs the two events only if their `args` agree. */
static void put_frame(chrome_view *view, char phase, const cc_frame *frame)
{
    const cc_method *method = cc_method_at(&view->methods, frame->method);
    open_event(view, phase, cc_buffer_text(&method->quoted), frame);
    (void)fputs(",\"cat\":\"call\"}", view->out);
}

static void begin(void *context, const cc_frame *frame)
{
    put_frame(context, 'B', frame);
}

static void end(void *context, const cc_frame *frame)
{
    put_frame(context, 'E', frame);
}

bool cc_show_chrome(const cc_trace *trace, FILE *out)
{
    chrome_view view = {.methods.trace = trace, .out = out, .separator = ""};
    (void)fputs("{\"traceEvents\":[", out);
    cc_each_frame(&view.methods, &(cc_frame_visitor){&view, begin_thread, NULL, begin, end});
    (void)fprintf(out, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"complete\":%s}}\n",
                  trace->incomplete ? "false" : "true");
    return cc_methods_free(&view.methods);
}
