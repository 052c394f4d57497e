#include <inttypes.h>
#include <string.h>

#include "trace/render/heap_report.h"
#include "trace/render/json.h"
#include "trace/render/print.h"

/* Starts the value of `key`, or with no key an item of a list. */
static void begin(cc_heap_report *report, const char *key, const char *opening)
{
    cc_heap_report_drain(report);
    cc_json_next(&report->text);
    if (key)
        cc_buffer_printf(&report->text, "\"%s\": ", key);
    cc_buffer_puts(&report->text, opening);
}

static void end(cc_heap_report *report, const char *closing)
{
    cc_buffer_puts(&report->text, closing);
}

static void add_number(cc_heap_report *report, const char *key, uint64_t number, bool known)
{
    if (known)
        cc_json_number(&report->text, key, number);
    else
        begin(report, key, "null");
}

static void add_word(cc_heap_report *report, const char *key, const char *word)
{
    if (word)
        cc_json_text(&report->text, key, cc_text_of(word));
    else
        begin(report, key, "null");
}

static void add_name(cc_heap_report *report, const char *key, uint32_t symbol)
{
    const cc_name *name = cc_trace_name_of(report->map.trace, symbol);
    if (name->text)
        cc_json_text(&report->text, key, (cc_text){name->text, name->size});
    else
        begin(report, key, "null");
}

static void add_sums(cc_heap_report *report, const cc_heap_sums *sums)
{
    cc_buffer *json = &report->text;
    cc_json_number(json, "used", sums->used);
    add_number(report, "committed", sums->committed, report->map.mappings.size > 0);
    cc_json_number(json, "reserved", sums->reserved);
    cc_json_flag(json, "open_ended", sums->open_ended);
    cc_json_number(json, "objects", sums->objects);
    cc_json_number(json, "object_bytes", sums->object_bytes);
    cc_json_number(json, "free", sums->free);
    cc_json_number(json, "gaps", sums->gaps);
    cc_json_number(json, "largest_gap", sums->largest_gap);
}

static void add_run(void *context, const cc_heap_run *run)
{
    cc_heap_report *report = context;
    begin(report, NULL, "{");
    cc_json_number(&report->text, "address", run->start);
    if (run->count == 0) {
        cc_json_number(&report->text, "free", run->size);
    } else {
        add_name(report, "type", run->type);
        add_number(report, "size", run->size, run->size > 0);
        cc_json_number(&report->text, "count", run->count);
    }
    end(report, "}");
}

static void add_range(cc_heap_report *report, const cc_heap_range *range)
{
    begin(report, NULL, "{");
    add_number(report, "heap", (uint64_t)range->heap, range->heap != CC_NO_HEAP);
    cc_json_number(&report->text, "segment", range->segment);
    add_word(report, "generation", cc_generation_names[range->generation]);
    cc_json_number(&report->text, "start", range->start);
    add_sums(report, &range->sums);
    cc_json_number(&report->text, "cell_bytes", cc_heap_cell_bytes(range));
    begin(report, "free_in_cell", "[");
    for (size_t i = 0; range->sums.free > 0 && i < CC_RANGE_CELLS; i++)
        cc_buffer_printf(&report->text, "%s%" PRIu64, i ? "," : "", range->free_in_cell[i]);
    end(report, "]");
    begin(report, "walk", "[");
    uint64_t unlisted = cc_heap_list_range(&report->map, range, report->choice, add_run, report);
    end(report, "]");
    cc_json_number(&report->text, "unlisted", unlisted);
    end(report, "}");
}

static void add_collections(cc_heap_report *report)
{
    cc_json_number(&report->text, "collection", report->map.collection.number);
    begin(report, "collections", "[");
    for (size_t i = 0; i < CC_COUNT(&report->map.collections, cc_mapped_collection); i++) {
        cc_mapped_collection each = CC_ITEMS(&report->map.collections, cc_mapped_collection)[i];
        begin(report, NULL, "{");
        cc_json_number(&report->text, "number", each.number);
        cc_json_number(&report->text, "generation", each.oldest);
        cc_json_flag(&report->text, "induced", each.induced);
        end(report, "}");
    }
    end(report, "]");
}

static void add_notes(cc_heap_report *report)
{
    begin(report, "notes", "[");
    for (const char *line = cc_buffer_text(&report->notes), *stop; (stop = strchr(line, '\n'));
         line = stop + 1) {
        cc_json_next(&report->text);
        cc_print_quoted(&report->text, line, (size_t)(stop - line));
    }
    end(report, "]");
}

static void add_totals(cc_heap_report *report)
{
    begin(report, "generations", "{");
    for (unsigned i = 0; i < CC_GENERATIONS; i++) {
        begin(report, cc_generation_names[i], "{");
        add_sums(report, &report->map.generations[i]);
        end(report, "}");
    }
    end(report, "}");
    begin(report, "total", "{");
    add_sums(report, &report->map.total);
    end(report, "}");
    cc_json_number(&report->text, "unsized", report->map.unsized);
    cc_json_number(&report->text, "unplaced", report->map.unplaced);
}

static void add_types(cc_heap_report *report)
{
    begin(report, "types", "[");
    for (size_t i = 0; i < CC_COUNT(&report->map.types, cc_type_total); i++) {
        const cc_type_total *total = &CC_ITEMS(&report->map.types, cc_type_total)[i];
        if (!cc_heap_type_is_chosen(&report->map, total->type, report->choice.types))
            continue;
        begin(report, NULL, "{");
        add_name(report, "type", total->type);
        cc_json_number(&report->text, "objects", total->objects);
        cc_json_number(&report->text, "bytes", total->bytes);
        end(report, "}");
    }
    end(report, "]");
}

static void add_address_space(cc_heap_report *report)
{
    cc_address_use uses[CC_ADDRESS_USES];
    cc_heap_address_uses(&report->map, uses);
    begin(report, "address_space", "[");
    for (size_t i = 0; report->map.mappings.size > 0 && i < CC_ADDRESS_USES; i++) {
        begin(report, NULL, "{");
        add_word(report, "use", uses[i].name);
        cc_json_number(&report->text, "committed", uses[i].committed);
        cc_json_number(&report->text, "reserved", uses[i].reserved);
        end(report, "}");
    }
    end(report, "]");
    begin(report, "mappings", "[");
    for (size_t i = 0; i < CC_COUNT(&report->map.mappings, cc_heap_mapping); i++) {
        const cc_heap_mapping *mapping = &CC_ITEMS(&report->map.mappings, cc_heap_mapping)[i];
        begin(report, NULL, "{");
        cc_json_number(&report->text, "start", mapping->start);
        cc_json_number(&report->text, "size", mapping->size);
        cc_json_flag(&report->text, "accessible", mapping->accessible);
        add_name(report, "name", mapping->name);
        end(report, "}");
    }
    end(report, "]");
}

static void add_followed(cc_heap_report *report)
{
    begin(report, "followed", "{");
    add_name(report, "type", report->followed.type);
    add_number(report, "size", report->followed.size, report->followed.size > 0);
    begin(report, "steps", "[");
    for (size_t i = 0; i < CC_COUNT(&report->steps, cc_object_step); i++) {
        const cc_object_step *step = &CC_ITEMS(&report->steps, cc_object_step)[i];
        begin(report, NULL, "{");
        cc_json_number(&report->text, "collection", step->collection);
        add_word(report, "fate", cc_fate_names[step->fate]);
        add_number(report, "address", step->address, step->fate != CC_DIED);
        add_word(report, "generation",
                 step->generation < CC_GENERATIONS ? cc_generation_names[step->generation] : NULL);
        end(report, "}");
    }
    end(report, "]}");
}

void cc_heap_write_json(cc_heap_report *report)
{
    const cc_heap_map *map = &report->map;
    begin(report, NULL, "{");
    cc_json_number(&report->text, "schema", 1);
    add_collections(report);
    add_word(report, "layout", map->layout);
    add_number(report, "heaps", (uint64_t)map->heaps, map->heaps > 0);
    add_notes(report);
    add_totals(report);
    begin(report, "ranges", "[");
    for (size_t i = 0; i < CC_COUNT(&map->ranges, cc_heap_range); i++)
        add_range(report, &CC_ITEMS(&map->ranges, cc_heap_range)[i]);
    end(report, "]");
    add_types(report);
    add_address_space(report);
    if (report->steps.size > 0)
        add_followed(report);
    end(report, "}\n");
}
