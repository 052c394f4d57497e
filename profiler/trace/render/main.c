/* corcheck-trace VIEW FILE: writes a view of a trace to standard output. */
#include <errno.h>
#include <string.h>

#include "trace/render/call_views.h"
#include "trace/render/heap.h"
#include "trace/render/print.h"
#include "trace/render/views.h"
#include "trace/spill/store.h"

enum {
    EXIT_SHOWN = 0,
    EXIT_REFUSED = 2
};

static const struct {
    const char *name;
    bool (*show)(const cc_trace *trace, FILE *out);
} views[] = {
    {"tree", cc_show_tree},       {"counts", cc_show_counts},
    {"chrome", cc_show_chrome},   {"speedscope", cc_show_speedscope},
    {"text", cc_show_text},       {"canonical", cc_show_canonical},
    {"summary", cc_show_summary},
};

static void tell(const char *path, const char *message, const char *detail)
{
    cc_buffer name = {0};
    cc_print_escaped(&name, path, strlen(path));
    (void)fprintf(stderr, "corcheck: %s: %s%s\n", cc_buffer_text(&name), message, detail);
    cc_buffer_free(&name);
}

static void tell_how_it_ends(const cc_trace *trace, const char *path)
{
    if (trace->incomplete)
        tell(path, "incomplete trace: recording stopped while the app ran on: ",
             cc_trace_stop_reason(trace));
    else if (!trace->finished)
        tell(path, "unfinished trace: ",
             trace->file.being_written ? "the app is still running"
                                       : "the process ended without Shutdown, as after a crash or "
                                         "a kill; every event written before that is here");
}

static int show(bool (*view)(const cc_trace *, FILE *), cc_trace *trace, const char *path)
{
    if (!cc_trace_load(trace, path)) {
        tell(path, trace->problem, "");
        return EXIT_REFUSED;
    }
    const char *lacking = cc_lacking_for(view, trace);
    if (lacking) {
        tell(path, lacking, "");
        return EXIT_REFUSED;
    }
    if (!view(trace, stdout)) {
        tell(path, cc_store_problem() ? cc_store_problem() : "out of memory", "");
        return EXIT_REFUSED;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        tell("standard output", strerror(errno), "");
        return EXIT_REFUSED;
    }
    const char *doubt = cc_doubt_about(view, trace);
    if (doubt)
        tell(path, "these calls may be wrong: ", doubt);
    tell_how_it_ends(trace, path);
    return EXIT_SHOWN;
}

static int show_heap(const char *path, char *const *options)
{
    cc_trace trace;
    const char *problem =
        cc_trace_load(&trace, path) ? cc_show_heap(&trace, stdout, options) : trace.problem;
    if (problem)
        tell(path, problem, "");
    else
        tell_how_it_ends(&trace, path);
    cc_trace_unload(&trace);
    return problem ? EXIT_REFUSED : EXIT_SHOWN;
}

int main(int count, char **arguments)
{
    if (count >= 3 && strcmp(arguments[1], "heap") == 0)
        return show_heap(arguments[2], arguments + 3);
    for (size_t i = 0; count == 3 && i < CC_LENGTH(views); i++) {
        if (strcmp(arguments[1], views[i].name) == 0) {
            cc_trace trace;
            int status = show(views[i].show, &trace, arguments[2]);
            cc_trace_unload(&trace);
            return status;
        }
    }
    for (size_t i = 0; i < CC_LENGTH(views); i++)
        (void)fprintf(stderr, "%s%s", i ? "|" : "usage: corcheck-trace ", views[i].name);
    (void)fputs("|heap FILE\n", stderr);
    return EXIT_REFUSED;
}
