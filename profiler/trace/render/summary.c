#include <string.h>

#include "trace/merge.h"
#include "trace/render/invariants.h"
#include "trace/render/json.h"
#include "trace/render/print.h"
#include "trace/render/summary_counters.h"
#include "trace/render/summary_events.h"
#include "trace/render/views.h"

typedef struct tally {
    const cc_trace *trace;
    uint64_t counts[CC_EVENT_LIMIT];
    cc_value runtime;
    cc_field mask;
    cc_buffer errors, findings, related, clues, unwatched, rewrites; /* the items of JSON arrays */
    cc_map rewrites_seen;
} tally;

static void count_event(void *context, const cc_event *event)
{
    tally *seen = context;
    seen->counts[event->id]++;
    if (event->id == CC_EVENT_ProfilerReady) {
        seen->runtime = event->fields[0].value;
        seen->mask = event->fields[1];
    }
    if (event->id == CC_EVENT_Finding)
        cc_add_finding(&seen->findings, seen->trace, event);
    if (event->id == CC_EVENT_RelatedStack)
        cc_add_related(&seen->related, event);
    if (event->id == CC_EVENT_FindingClues)
        cc_add_clues(&seen->clues, event);
    if (event->id == CC_EVENT_Unwatched)
        cc_add_unwatched(&seen->unwatched, event);
    if (event->id == CC_EVENT_RewriteReached || event->id == CC_EVENT_RewriteRejected ||
        event->id == CC_EVENT_RewriteListed)
        cc_add_rewrite(&seen->rewrites, &seen->rewrites_seen, event);
    if (event->id == CC_EVENT_ProfilerError) {
        cc_json_next(&seen->errors);
        cc_print_quoted(&seen->errors, event->fields[0].value.bytes, event->fields[0].value.number);
    }
}

static void add_tally(cc_buffer *json, const tally *seen)
{
    cc_json_flag(json, "ready", seen->counts[CC_EVENT_ProfilerReady] > 0);
    cc_json_flag(json, "fault_fired", seen->counts[CC_EVENT_FaultFired] > 0);
    cc_buffer_puts(json, ", \"runtime\": ");
    if (seen->runtime.number > 0)
        cc_print_quoted(json, seen->runtime.bytes, seen->runtime.number);
    else
        cc_buffer_puts(json, "null");
    cc_buffer_puts(json, seen->mask.type ? ", \"mask\": \"" : ", \"mask\": null");
    if (seen->mask.type) {
        cc_print_value(json, seen->trace, seen->mask.type, &seen->mask.value, CC_STYLE_FULL);
        cc_buffer_puts(json, "\"");
    }
    cc_buffer_printf(json, ", \"errors\": [%s], \"events\": {", cc_buffer_text(&seen->errors));
    for (unsigned id = 0; id < CC_EVENT_LIMIT; id++) {
        if (seen->counts[id] > 0)
            cc_json_number(json, cc_event_types[id].name, seen->counts[id]);
    }
    cc_buffer_puts(json, "}");
}

static void add_invariants(cc_buffer *json, const cc_invariant_results *results)
{
    cc_buffer_puts(json, ", \"invariants\": {");
    for (unsigned i = 0; i < CC_INVARIANT_COUNT; i++)
        cc_json_number(json, cc_invariant_names[i], results->checked[i]);
    cc_buffer_puts(json, "}, \"violations\": [");
    for (const char *line = cc_buffer_text(&results->violations); *line;) {
        size_t size = strcspn(line, "\n");
        cc_json_next(json);
        cc_print_quoted(json, line, size);
        line += size + (line[size] != '\0');
    }
    cc_buffer_puts(json, "]");
    cc_json_number(json, "violation_count", results->violation_count);
}

bool cc_show_summary(const cc_trace *trace, FILE *out)
{
    tally seen = {.trace = trace};
    cc_invariant_results results = {0};
    cc_totals totals = {0};
    bool shown = cc_trace_each_event(trace, count_event, &seen) && !seen.errors.failed &&
                 !seen.findings.failed && !seen.related.failed && !seen.clues.failed &&
                 !seen.unwatched.failed && !seen.rewrites.failed &&
                 cc_sum_counters(trace, &totals) && cc_check_invariants(trace, &results);

    cc_buffer json = {0};
    cc_buffer_puts(&json, "{");
    cc_json_number(&json, "pid", trace->process);
    cc_json_flag(&json, "finished", trace->finished);
    cc_json_flag(&json, "complete", !trace->incomplete);
    if (trace->incomplete) {
        const char *reason = cc_trace_stop_reason(trace);
        cc_buffer_puts(&json, ", \"stop_reason\": ");
        cc_print_quoted(&json, reason, strlen(reason));
    }
    add_tally(&json, &seen);
    cc_add_in_progress(&json, trace, &totals);
    cc_add_totals(&json, &totals);
    cc_buffer_printf(&json, ", \"rewrites\": [%s]", cc_buffer_text(&seen.rewrites));
    cc_buffer_printf(&json, ", \"findings\": [%s]", cc_buffer_text(&seen.findings));
    cc_buffer_printf(&json, ", \"related\": [%s]", cc_buffer_text(&seen.related));
    cc_buffer_printf(&json, ", \"clues\": [%s]", cc_buffer_text(&seen.clues));
    cc_buffer_printf(&json, ", \"unwatched\": [%s]", cc_buffer_text(&seen.unwatched));
    add_invariants(&json, &results);
    shown = shown && !json.failed;
    if (shown)
        (void)fprintf(out, "%s}\n", json.data);

    cc_buffer_free(&json);
    cc_buffer_free(&results.violations);
    cc_buffer_free(&seen.errors);
    cc_buffer_free(&seen.findings);
    cc_buffer_free(&seen.related);
    cc_buffer_free(&seen.clues);
    cc_buffer_free(&seen.unwatched);
    cc_buffer_free(&seen.rewrites);
    cc_map_free(&seen.rewrites_seen);
    cc_totals_free(&totals);
    return shown;
}
