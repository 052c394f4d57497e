#include "trace/render/summary_counters.h"

#include <inttypes.h>

#include "trace/render/json.h"
#include "trace/render/print.h"

static const char *const call_kinds[] = {
    [CC_COUNTS_CALLBACK] = "callback", [CC_COUNTS_API] = "api",   [CC_COUNTS_HOOK] = "hook",
    [CC_COUNTS_MASK] = "mask",         [CC_COUNTS_LOAD] = "load",
};

/* A hook that the runtime calls through its stub is counted as a callback, since it is timed. */
static bool is_hook(cc_text callback)
{
    return cc_text_skip(&callback, "FunctionHook") || cc_text_skip(&callback, "FunctionEnter") ||
           cc_text_skip(&callback, "FunctionLeave") || cc_text_skip(&callback, "FunctionTailcall");
}

static cc_counter counter_on_thread(const cc_trace *trace, uint32_t thread, uint32_t symbol)
{
    for (size_t i = 0; i < CC_COUNT(&trace->counters, const cc_counter_block *); i++) {
        const cc_counter_block *block = CC_ITEMS(&trace->counters, const cc_counter_block *)[i];
        if (block->thread == thread && block->first_symbol != 0 &&
            symbol - block->first_symbol < block->count)
            return block->counters[symbol - block->first_symbol];
    }
    return (cc_counter){0};
}

/* A thread's checks of app.hang hold the time at which its latest callback began. Only the layer
 * counts those. */
static void add_progress(cc_buffer *json, const cc_trace *trace, const cc_totals *totals,
                         const cc_unfinished *call)
{
    for (size_t i = 0; i < CC_COUNT(&totals->sums, cc_total); i++) {
        const cc_counter_meaning *hang = &CC_ITEMS(&totals->sums, cc_total)[i].meaning;
        if (hang->counts != CC_COUNTS_CHECKS || !cc_text_equal(hang->name, cc_text_of("app.hang")))
            continue;
        cc_json_number(json, "number",
                       counter_on_thread(trace, call->thread, call->meaning.symbol).calls);
        if (cc_map_get(&trace->thread_places, call->thread))
            cc_json_number(json, "os_id", cc_trace_thread_of(trace, call->thread)->os_thread);
        if (call->meaning.counts == CC_COUNTS_CALLBACK)
            cc_json_number(json, "since_ns",
                           counter_on_thread(trace, call->thread, hang->symbol).nanoseconds);
    }
}

static void open_call_in_progress(cc_buffer *json, const cc_trace *trace, uint32_t thread,
                                  cc_counted kind, cc_text name)
{
    cc_json_open(json);
    cc_json_thread(json, trace, thread);
    cc_json_text(json, "kind", cc_text_of(call_kinds[is_hook(name) ? CC_COUNTS_HOOK : kind]));
    cc_json_text(json, "name", name);
}

void cc_add_in_progress(cc_buffer *json, const cc_trace *trace, const cc_totals *totals)
{
    cc_buffer_puts(json, ", \"in_progress\": [");
    for (size_t i = 0; i < CC_COUNT(&trace->threads, cc_trace_thread_info); i++) {
        const cc_trace_thread_info *thread = &CC_ITEMS(&trace->threads, cc_trace_thread_info)[i];
        if (thread->in_progress == 0)
            continue;
        open_call_in_progress(json, trace, thread->number, CC_COUNTS_CALLBACK,
                              cc_text_of(cc_event_types[thread->in_progress].name));
        cc_buffer_puts(json, "}");
    }
    for (size_t i = 0; i < CC_COUNT(&totals->unfinished, cc_unfinished); i++) {
        const cc_unfinished *call = &CC_ITEMS(&totals->unfinished, cc_unfinished)[i];
        open_call_in_progress(json, trace, call->thread, call->meaning.counts, call->meaning.name);
        add_progress(json, trace, totals, call);
        cc_buffer_puts(json, "}");
    }
    cc_buffer_puts(json, "]");
}

/* Each of these adds an item to its list, if the total belongs there. */
typedef void item_writer(cc_buffer *json, const cc_counter_meaning *meaning, const cc_counter *sum);

static void add_activity(cc_buffer *json, const cc_counter_meaning *meaning, const cc_counter *sum)
{
    if (!cc_counts_calls(meaning->counts))
        return;
    cc_json_open(json);
    cc_json_text(json, "kind", cc_text_of(call_kinds[meaning->counts]));
    cc_json_text(json, "name", meaning->name);
    cc_json_number(json, "calls", sum->calls);
    cc_json_number(json, "ns", sum->nanoseconds);
    cc_json_number(json, "longest_ns", sum->longest);
    cc_buffer_puts(json, "}");
}

static void add_check(cc_buffer *json, const cc_counter_meaning *meaning, const cc_counter *sum)
{
    if (meaning->counts != CC_COUNTS_CHECKS)
        return;
    cc_json_next(json);
    cc_print_quoted(json, meaning->name.start, meaning->name.size);
    cc_buffer_printf(json, ": %" PRIu64, sum->calls);
}

static void add_site(cc_buffer *json, const cc_counter_meaning *meaning, const cc_counter *sum)
{
    if (meaning->counts != CC_COUNTS_SITE)
        return;
    cc_json_open(json);
    cc_json_text(json, "api", meaning->name);
    cc_json_text_or_null(json, "result", meaning->detail);
    cc_json_text(json, "library", meaning->place);
    cc_json_number(json, "offset", meaning->offset);
    cc_json_number(json, "calls", sum->calls);
    cc_buffer_puts(json, "}");
}

static void add_opening(cc_buffer *json, const cc_counter_meaning *meaning, const cc_counter *sum)
{
    if (meaning->counts != CC_COUNTS_OPENING)
        return;
    cc_json_open(json);
    cc_json_text(json, "kind", meaning->name);
    cc_json_text(json, "detail", meaning->detail);
    cc_json_text(json, "method", meaning->place);
    cc_json_number(json, "calls", sum->calls);
    cc_buffer_puts(json, "}");
}

static void add_injection(cc_buffer *json, const cc_counter_meaning *meaning, const cc_counter *sum)
{
    if (meaning->counts != CC_COUNTS_INJECTED)
        return;
    cc_json_open(json);
    cc_json_text(json, "what", meaning->name);
    cc_json_number(json, "calls", sum->calls);
    cc_buffer_puts(json, "}");
}

static void add_stack_use(cc_buffer *json, const cc_counter_meaning *meaning, const cc_counter *sum)
{
    if (meaning->counts != CC_COUNTS_STACK)
        return;
    cc_json_next(json);
    cc_print_quoted(json, meaning->name.start, meaning->name.size);
    cc_buffer_printf(json, ": %" PRIu64, sum->longest);
}

static void add_share(cc_buffer *json, const cc_counter_meaning *meaning, const cc_counter *sum)
{
    if (meaning->counts < CC_COUNTS_INNER || meaning->counts > CC_COUNTS_INNER_STACK)
        return;
    cc_json_open(json);
    cc_json_text(json, "library", meaning->place);
    cc_json_text(json, "name", meaning->name);
    if (meaning->counts == CC_COUNTS_INNER_STACK) {
        cc_json_number(json, "stack_bytes", sum->longest);
    } else {
        cc_json_flag(json, "direct", meaning->counts == CC_COUNTS_INNER_DIRECT);
        cc_json_number(json, "calls", sum->calls);
        cc_json_number(json, "ns", sum->nanoseconds);
        cc_json_number(json, "longest_ns", sum->longest);
    }
    cc_buffer_puts(json, "}");
}

static void add_library(cc_buffer *json, const cc_counter_meaning *meaning, const cc_counter *sum)
{
    (void)sum;
    if (meaning->counts != CC_COUNTS_LIBRARY)
        return;
    cc_json_open(json);
    cc_json_text(json, "path", meaning->place);
    cc_json_text(json, "role", meaning->name);
    cc_buffer_puts(json, "}");
}

static void add_list(cc_buffer *json, const cc_totals *totals, const char *key,
                     const char brackets[2], item_writer *add_item)
{
    cc_buffer_printf(json, ", \"%s\": %c", key, brackets[0]);
    for (size_t i = 0; i < CC_COUNT(&totals->sums, cc_total); i++) {
        const cc_total *total = &CC_ITEMS(&totals->sums, cc_total)[i];
        add_item(json, &total->meaning, &total->sum);
    }
    cc_buffer_append(json, &brackets[1], 1);
}

static uint64_t calls_of(const cc_totals *totals, cc_counted counts)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < CC_COUNT(&totals->sums, cc_total); i++) {
        const cc_total *total = &CC_ITEMS(&totals->sums, cc_total)[i];
        calls += total->meaning.counts == counts ? total->sum.calls : 0;
    }
    return calls;
}

void cc_add_totals(cc_buffer *json, const cc_totals *totals)
{
    add_list(json, totals, "activities", "[]", add_activity);
    add_list(json, totals, "stack_bytes", "{}", add_stack_use);
    add_list(json, totals, "checks", "{}", add_check);
    cc_buffer_puts(json, ", \"dropped\": {");
    cc_json_number(json, "errors", calls_of(totals, CC_COUNTS_DROPPED_ERRORS));
    cc_json_number(json, "warnings", calls_of(totals, CC_COUNTS_DROPPED_WARNINGS));
    cc_json_number(json, "counters", calls_of(totals, CC_COUNTS_DROPPED_COUNTERS));
    cc_buffer_puts(json, "}");
    add_list(json, totals, "sites", "[]", add_site);
    cc_json_number(json, "calls_in_no_library", calls_of(totals, CC_COUNTS_CALLS_IN_NO_LIBRARY));
    add_list(json, totals, "openings", "[]", add_opening);
    add_list(json, totals, "injected", "[]", add_injection);
    add_list(json, totals, "libraries", "[]", add_library);
    add_list(json, totals, "shares", "[]", add_share);
}
