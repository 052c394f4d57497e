#include <inttypes.h>

#include "trace/render/call_views.h"
#include "trace/render/frames.h"

typedef struct speedscope_view {
    cc_methods methods;
    FILE *out;
    const char *before_profile, *before_event;
} speedscope_view;

static void begin_thread(void *context, const cc_frame *first)
{
    speedscope_view *view = context;
    (void)fprintf(view->out, "%s\n{\"type\":\"evented\",\"name\":", view->before_profile);
    cc_put_thread_json(&view->methods, first->thread, view->out);
    (void)fprintf(view->out, ",\"unit\":\"nanoseconds\",\"startValue\":%" PRIu64 ",\"events\":[",
                  first->time);
    view->before_profile = ",";
    view->before_event = "";
}

static void end_thread(void *context, uint64_t time)
{
    const speedscope_view *view = context;
    (void)fprintf(view->out, "\n],\"endValue\":%" PRIu64 "}", time);
}

static void put_event(speedscope_view *view, char type, const cc_frame *frame)
{
    (void)fprintf(view->out, "%s\n{\"type\":\"%c\",\"frame\":%" PRIu32 ",\"at\":%" PRIu64 "}",
                  view->before_event, type, frame->method, frame->time);
    view->before_event = ",";
}

static void begin(void *context, const cc_frame *frame)
{
    put_event(context, 'O', frame);
}

static void end(void *context, const cc_frame *frame)
{
    put_event(context, 'C', frame);
}

bool cc_show_speedscope(const cc_trace *trace, FILE *out)
{
    speedscope_view view = {.methods.trace = trace, .out = out, .before_profile = ""};
    (void)fprintf(out,
                  "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                  "\"exporter\":\"corcheck\",\"name\":\"process %" PRIu32 "%s\",\"profiles\":[",
                  trace->process, trace->incomplete ? " (incomplete trace)" : "");
    cc_each_frame(&view.methods, &(cc_frame_visitor){&view, begin_thread, end_thread, begin, end});
    (void)fputs("\n],\"shared\":{\"frames\":[", out);
    for (uint32_t i = 0; i < CC_COUNT(&view.methods.items, cc_method); i++)
        (void)fprintf(out, "%s\n{\"name\":%s}", i ? "," : "",
                      cc_buffer_text(&cc_method_at(&view.methods, i)->quoted));
    (void)fputs("\n]}}\n", out);
    return cc_methods_free(&view.methods);
}
