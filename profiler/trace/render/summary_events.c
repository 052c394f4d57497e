#include "trace/render/summary_events.h"

#include "base/hash.h"
#include "trace/format.h"
#include "trace/render/json.h"

static cc_counter counter_of_finding(const cc_trace *trace, uint64_t number)
{
    for (size_t i = 0; i < CC_COUNT(&trace->counters, const cc_counter_block *); i++) {
        const cc_counter_block *block = CC_ITEMS(&trace->counters, const cc_counter_block *)[i];
        if (block->first_symbol == 0 && number < block->count)
            return block->counters[number];
    }
    return (cc_counter){.calls = 1};
}

/* Each line of the listing is "OFFSET SYMBOL LIBRARY", with "-" for no symbol. */
static void add_frames(cc_buffer *json, cc_text listing)
{
    cc_buffer_puts(json, ", \"frames\": [");
    while (listing.size > 0) {
        cc_text line = cc_text_take(&listing, '\n');
        uint64_t offset = cc_text_hex(cc_text_take(&line, ' '));
        cc_text symbol = cc_text_take(&line, ' ');
        cc_json_open(json);
        cc_json_text(json, "library", line);
        cc_json_number(json, "offset", offset);
        cc_json_text_or_null(json, "symbol",
                             cc_text_equal(symbol, cc_text_of("-")) ? (cc_text){0} : symbol);
        cc_buffer_puts(json, "}");
    }
    cc_buffer_puts(json, "]");
}

void cc_add_finding(cc_buffer *json, const cc_trace *trace, const cc_event *finding)
{
    cc_counter counter = counter_of_finding(trace, finding->fields[0].value.number);
    if (counter.calls == 0)
        return;
    unsigned stack = cc_event_types[finding->id].field_count - 1;
    cc_json_open(json);
    for (unsigned i = 1; i < stack; i++) {
        const cc_field *field = &finding->fields[i];
        if (field->type->kind == CC_FIELD_BOOL)
            cc_json_flag(json, field->type->name, field->value.number);
        else
            cc_json_text(json, field->type->name, cc_field_text(field));
    }
    add_frames(json, cc_field_text(&finding->fields[stack]));
    cc_json_thread(json, trace, finding->thread);
    cc_json_number(json, "count", counter.calls);
    cc_json_flag(json, "harmless", counter.harmless >= counter.calls);
    cc_json_flag(json, "of_one_method", counter.of_one_method);
    cc_json_number(json, "since_ns", counter.nanoseconds);
    cc_json_number(json, "number", finding->fields[0].value.number);
    cc_buffer_puts(json, "}");
}

void cc_add_related(cc_buffer *json, const cc_event *related)
{
    cc_json_open(json);
    cc_json_number(json, "finding", related->fields[0].value.number);
    cc_json_text(json, "title", cc_field_text(&related->fields[1]));
    add_frames(json, cc_field_text(&related->fields[2]));
    cc_buffer_puts(json, "}");
}

void cc_add_clues(cc_buffer *json, const cc_event *clues)
{
    unsigned site = cc_event_types[clues->id].field_count - 1;
    cc_json_open(json);
    for (unsigned i = 0; i < site; i++)
        cc_json_number(json, clues->fields[i].type->name, clues->fields[i].value.number);
    add_frames(json, cc_field_text(&clues->fields[site]));
    cc_buffer_puts(json, "}");
}

void cc_add_unwatched(cc_buffer *json, const cc_event *unwatched)
{
    cc_json_open(json);
    cc_json_text(json, "family", cc_field_text(&unwatched->fields[0]));
    cc_json_text(json, "what", cc_field_text(&unwatched->fields[1]));
    cc_json_number(json, "count", unwatched->fields[2].value.number);
    cc_buffer_puts(json, "}");
}

void cc_add_rewrite(cc_buffer *json, cc_map *seen, const cc_event *reached)
{
    size_t size_before = json->size;
    cc_json_open(json);
    size_t item = json->size;
    cc_json_text(json, "stage", cc_field_text(&reached->fields[0]));
    cc_json_text(json, "module", cc_field_text(&reached->fields[1]));
    cc_json_number(json, "token", reached->fields[2].value.number);
    if (reached->id == CC_EVENT_RewriteRejected)
        cc_json_text(json, "rule", cc_field_text(&reached->fields[3]));
    if (reached->id == CC_EVENT_RewriteListed)
        cc_json_text(json, "listing", cc_field_text(&reached->fields[3]));
    cc_buffer_puts(json, "}");
    if (json->failed)
        return;
    uint64_t key = cc_hash(CC_HASH_START, json->data + item, json->size - item) | 1;
    if (cc_map_get(seen, key))
        cc_buffer_truncate(json, size_before);
    else
        json->failed = !cc_map_put(seen, key, true);
}
