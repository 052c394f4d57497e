#include <inttypes.h>
#include <string.h>

#include "trace/merge.h"
#include "trace/render/invariants.h"
#include "trace/render/print.h"
#include "trace/render/views.h"

typedef struct tally {
    uint64_t counts[CC_EVENT_LIMIT];
    cc_value runtime;
    cc_buffer errors; /* the items of a JSON array */
} tally;

/* Separates the items of a JSON array or object. */
static void next_item(cc_buffer *json)
{
    if (json->size > 0 && !strchr("[{", json->data[json->size - 1]))
        cc_buffer_puts(json, ", ");
}

static void count_event(void *context, const cc_event *event)
{
    tally *seen = context;
    seen->counts[event->id]++;
    if (event->id == CC_EVENT_ProfilerReady)
        seen->runtime = event->fields[0].value;
    if (event->id == CC_EVENT_ProfilerError) {
        next_item(&seen->errors);
        cc_print_quoted(&seen->errors, event->fields[0].value.bytes, event->fields[0].value.number);
    }
}

static void add_flag(cc_buffer *json, const char *key, bool value)
{
    cc_buffer_printf(json, ", \"%s\": %s", key, value ? "true" : "false");
}

static void add_count(cc_buffer *json, const char *key, uint64_t count)
{
    next_item(json);
    cc_buffer_printf(json, "\"%s\": %" PRIu64, key, count);
}

static void add_tally(cc_buffer *json, const tally *seen)
{
    add_flag(json, "ready", seen->counts[CC_EVENT_ProfilerReady] > 0);
    add_flag(json, "fault_fired", seen->counts[CC_EVENT_FaultFired] > 0);
    cc_buffer_puts(json, ", \"runtime\": ");
    if (seen->runtime.number > 0)
        cc_print_quoted(json, seen->runtime.bytes, seen->runtime.number);
    else
        cc_buffer_puts(json, "null");
    cc_buffer_printf(json, ", \"errors\": [%s], \"events\": {", cc_buffer_text(&seen->errors));
    for (unsigned id = 0; id < CC_EVENT_LIMIT; id++) {
        if (seen->counts[id] > 0)
            add_count(json, cc_event_types[id].name, seen->counts[id]);
    }
    cc_buffer_puts(json, "}");
}

static void add_callbacks_in_progress(cc_buffer *json, const cc_trace *trace)
{
    cc_buffer_puts(json, ", \"in_progress\": [");
    for (size_t i = 0; i < CC_COUNT(&trace->threads, cc_trace_thread_info); i++) {
        const cc_trace_thread_info *thread = &CC_ITEMS(&trace->threads, cc_trace_thread_info)[i];
        if (thread->in_progress == 0)
            continue;
        cc_buffer label = {0};
        cc_buffer_printf(&label, "t%" PRIu32 ":", thread->number);
        cc_print_thread_role(&label, trace, thread->number);
        next_item(json);
        cc_buffer_puts(json, "{\"thread\": ");
        cc_print_quoted(json, label.data, label.size);
        cc_buffer_printf(json, ", \"event\": \"%s\"}", cc_event_types[thread->in_progress].name);
        cc_buffer_free(&label);
    }
    cc_buffer_puts(json, "]");
}

static void add_invariants(cc_buffer *json, const cc_invariant_results *results)
{
    cc_buffer_puts(json, ", \"invariants\": {");
    for (unsigned i = 0; i < CC_INVARIANT_COUNT; i++)
        add_count(json, cc_invariant_names[i], results->checked[i]);
    cc_buffer_puts(json, "}, \"violations\": [");
    for (const char *line = cc_buffer_text(&results->violations); *line;) {
        size_t size = strcspn(line, "\n");
        next_item(json);
        cc_print_quoted(json, line, size);
        line += size + (line[size] != '\0');
    }
    cc_buffer_puts(json, "]");
    add_count(json, "violation_count", results->violation_count);
}

bool cc_show_summary(const cc_trace *trace, FILE *out)
{
    tally seen = {0};
    cc_invariant_results results = {0};
    bool shown = cc_trace_each_event(trace, count_event, &seen) && !seen.errors.failed &&
                 cc_check_invariants(trace, &results);

    cc_buffer json = {0};
    cc_buffer_puts(&json, "{");
    add_count(&json, "pid", trace->process);
    add_flag(&json, "finished", trace->finished);
    add_flag(&json, "complete", !trace->incomplete);
    add_tally(&json, &seen);
    add_callbacks_in_progress(&json, trace);
    add_invariants(&json, &results);
    shown = shown && !json.failed;
    if (shown)
        (void)fprintf(out, "%s}\n", json.data);

    cc_buffer_free(&json);
    cc_buffer_free(&results.violations);
    cc_buffer_free(&seen.errors);
    return shown;
}
