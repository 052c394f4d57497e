#include "trace/render/layer_summary.h"

#include <string.h>

#include "trace/format.h"
#include "trace/render/json.h"
#include "trace/render/print.h"

typedef struct total {
    const char *label;
    size_t size;
    cc_counter sum;
} total;

typedef void counter_visitor(void *context, const cc_counter_block *block,
                             const cc_counter *counter, const cc_name *name);

/* Visits each named counter that has been used. */
static void each_counter(const cc_trace *trace, counter_visitor *visit, void *context)
{
    for (size_t i = 0; i < CC_COUNT(&trace->counters, const cc_counter_block *); i++) {
        const cc_counter_block *block = CC_ITEMS(&trace->counters, const cc_counter_block *)[i];
        for (uint32_t at = 0; block->first_symbol != 0 && at < block->count; at++) {
            const cc_name *name = cc_trace_name_of(trace, block->first_symbol + at);
            if (block->counters[at].calls > 0 && name->size > 0)
                visit(context, block, &block->counters[at], name);
        }
    }
}

static size_t line_size(const char *text, size_t size)
{
    const char *newline = memchr(text, '\n', size);
    return newline ? (size_t)(newline - text) : size;
}

static total *total_for(cc_buffer *totals, const char *label, size_t size)
{
    for (size_t i = 0; i < CC_COUNT(totals, total); i++) {
        total *each = &CC_ITEMS(totals, total)[i];
        if (each->size == size && memcmp(each->label, label, size) == 0)
            return each;
    }
    total *added = cc_buffer_extend(totals, sizeof *added);
    if (added)
        *added = (total){label, size, {0}};
    return added;
}

static void add_to_totals(void *totals, const cc_counter_block *block, const cc_counter *counter,
                          const cc_name *name)
{
    (void)block;
    for (size_t at = 0, size; at < name->size; at += size + 1) {
        size = line_size(name->text + at, name->size - at);
        total *into = total_for(totals, name->text + at, size);
        if (!into)
            return;
        into->sum.calls += counter->calls;
        into->sum.nanoseconds += counter->nanoseconds;
        if (counter->longest > into->sum.longest)
            into->sum.longest = counter->longest;
    }
}

void cc_add_counters(cc_buffer *json, const cc_trace *trace)
{
    cc_buffer totals = {0};
    each_counter(trace, add_to_totals, &totals);
    cc_buffer_puts(json, ", \"counters\": {");
    for (size_t i = 0; i < CC_COUNT(&totals, total); i++) {
        const total *each = &CC_ITEMS(&totals, total)[i];
        cc_json_next(json);
        cc_print_quoted(json, each->label, each->size);
        cc_buffer_puts(json, ": {");
        cc_json_number(json, "calls", each->sum.calls);
        cc_json_number(json, "ns", each->sum.nanoseconds);
        cc_json_number(json, "longest_ns", each->sum.longest);
        cc_buffer_puts(json, "}");
    }
    cc_buffer_puts(json, "}");
    json->failed |= totals.failed;
    cc_buffer_free(&totals);
}

typedef struct output {
    cc_buffer *json;
    const cc_trace *trace;
} output;

static void add_if_active(void *context, const cc_counter_block *block, const cc_counter *counter,
                          const cc_name *name)
{
    const output *to = context;
    size_t size = line_size(name->text, name->size);
    const char *space = memchr(name->text, ' ', size);
    /* The first word of a label says only what sort of thing it is. */
    if (counter->active > 0 && space)
        cc_json_call_in_progress(to->json, to->trace, block->thread, space + 1,
                                 size - (size_t)(space + 1 - name->text));
}

void cc_add_active_counters(cc_buffer *json, const cc_trace *trace)
{
    each_counter(trace, add_if_active, &(output){json, trace});
}

static cc_counter counter_of_finding(const cc_trace *trace, uint64_t number)
{
    for (size_t i = 0; i < CC_COUNT(&trace->counters, const cc_counter_block *); i++) {
        const cc_counter_block *block = CC_ITEMS(&trace->counters, const cc_counter_block *)[i];
        if (block->first_symbol == 0 && number < block->count)
            return block->counters[number];
    }
    return (cc_counter){.calls = 1};
}

void cc_add_finding(cc_buffer *json, const cc_trace *trace, const cc_event *finding)
{
    cc_counter counter = counter_of_finding(trace, finding->fields[0].value.number);
    if (counter.calls == 0)
        return;
    cc_json_next(json);
    cc_buffer_puts(json, "{");
    for (unsigned i = 1; i < cc_event_types[finding->id].field_count; i++) {
        const cc_field *field = &finding->fields[i];
        if (field->type->kind == CC_FIELD_BOOL)
            cc_json_flag(json, field->type->name, field->value.number);
        else
            cc_json_text(json, field->type->name, field->value.bytes, field->value.number);
    }
    cc_json_thread(json, trace, finding->thread);
    cc_json_number(json, "count", counter.calls);
    cc_json_number(json, "since_ns", counter.nanoseconds);
    cc_buffer_puts(json, "}");
}
