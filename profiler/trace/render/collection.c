#include "trace/render/collection.h"

#include <stdlib.h>

#include "trace/render/blocks.h"
#include "trace/render/print.h"

/* Turns one report into lines. */
typedef struct digest {
    const cc_collection *collection;
    cc_event report; /* a copy, so that its arrays can be stepped through */
    cc_buffer *lines;
    cc_block line;
} digest;

static bool is_app(const cc_collection *collection, uint32_t symbol)
{
    return cc_trace_name_of(collection->trace, symbol)->app;
}

static uint32_t class_at(const digest *work, uint64_t address)
{
    return (uint32_t)cc_map_get(&work->collection->classes, address);
}

static cc_value next(digest *work, unsigned field)
{
    cc_value value = {0};
    cc_field_next(&work->report.fields[field], &value);
    return value;
}

static void add_class(digest *work, const char *before, uint32_t class)
{
    if (work->line.text.size == 0)
        cc_buffer_puts(&work->line.text, cc_event_types[work->report.id].name);
    cc_buffer_puts(&work->line.text, before);
    /* A string literal, for one, lies outside the heap that is walked. */
    if (class == 0)
        cc_buffer_puts(&work->line.text, "?");
    else
        cc_print_symbol(&work->line.text, work->collection->trace, class);
}

static void add_value(digest *work, const char *before, unsigned field, const cc_value *value)
{
    cc_buffer_puts(&work->line.text, before);
    cc_print_value(&work->line.text, work->collection->trace, work->report.fields[field].type,
                   value, CC_STYLE_CANONICAL);
}

static void end_line(digest *work, const char *ending)
{
    cc_buffer_puts(&work->line.text, ending);
    work->line.rank = work->collection->ranks[work->report.id];
    cc_blocks_add(work->lines, &work->line);
}

static void digest_finalizable(digest *work)
{
    if (!is_app(work->collection, work->report.fields[1].value.symbol))
        return;
    cc_print_event(&work->line.text, work->collection->trace, &work->report, CC_STYLE_CANONICAL);
    end_line(work, "");
}

static void digest_counts(digest *work)
{
    while (work->report.fields[0].count > 0) {
        uint32_t class = next(work, 0).symbol;
        cc_value objects = next(work, 1);
        if (is_app(work->collection, class)) {
            add_class(work, " class=", class);
            add_value(work, " objects=", 1, &objects);
            end_line(work, "\n");
        }
    }
}

static size_t first_at_or_above(const cc_buffer *addresses, uint64_t address)
{
    size_t low = 0;
    for (size_t high = CC_COUNT(addresses, uint64_t); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (CC_ITEMS(addresses, uint64_t)[middle] < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The last two fields are where each range lies after the collection, and its length. */
static void digest_ranges(digest *work)
{
    const cc_buffer *objects = &work->collection->app_objects;
    unsigned lengths = cc_event_types[work->report.id].field_count - 1;
    while (work->report.fields[lengths].count > 0) {
        uint64_t start = next(work, lengths - 1).number;
        uint64_t length = next(work, lengths).number;
        for (size_t i = first_at_or_above(objects, start);
             i < CC_COUNT(objects, uint64_t) && CC_ITEMS(objects, uint64_t)[i] - start < length;
             i++) {
            add_class(work, " object=", class_at(work, CC_ITEMS(objects, uint64_t)[i]));
            end_line(work, "\n");
        }
    }
}

static void digest_roots(digest *work)
{
    bool detailed = work->report.id == CC_EVENT_RootReferences2;
    while (work->report.fields[0].count > 0) {
        uint32_t class = class_at(work, next(work, 0).number);
        cc_value kind = detailed ? next(work, 1) : (cc_value){0};
        cc_value flags = detailed ? next(work, 2) : (cc_value){0};
        if (!is_app(work->collection, class))
            continue;
        add_class(work, " object=", class);
        if (detailed) {
            add_value(work, " kind=", 1, &kind);
            add_value(work, " flags=", 2, &flags);
        }
        end_line(work, "\n");
    }
}

static void digest_weak_table(digest *work)
{
    while (work->report.fields[0].count > 0) {
        uint32_t key = class_at(work, next(work, 0).number);
        uint32_t value = class_at(work, next(work, 1).number);
        if (is_app(work->collection, key) || is_app(work->collection, value)) {
            add_class(work, " key=", key);
            add_class(work, " value=", value);
            end_line(work, "\n");
        }
    }
}

static void digest_references(digest *work)
{
    add_class(work, " class=", work->report.fields[1].value.symbol);
    cc_buffer_puts(&work->line.text, " references=[");
    for (const char *separator = ""; work->report.fields[2].count > 0; separator = ", ")
        add_class(work, separator, class_at(work, next(work, 2).number));
    end_line(work, "]\n");
}

static void (*const digests[CC_EVENT_LIMIT])(digest *) = {
    [CC_EVENT_FinalizeableObjectQueued] = digest_finalizable,
    [CC_EVENT_ObjectsAllocatedByClass] = digest_counts,
    [CC_EVENT_MovedReferences] = digest_ranges,
    [CC_EVENT_MovedReferences2] = digest_ranges,
    [CC_EVENT_SurvivingReferences] = digest_ranges,
    [CC_EVENT_SurvivingReferences2] = digest_ranges,
    [CC_EVENT_RootReferences] = digest_roots,
    [CC_EVENT_RootReferences2] = digest_roots,
    [CC_EVENT_ConditionalWeakTableElementReferences] = digest_weak_table,
    [CC_EVENT_ObjectReferences] = digest_references,
};

bool cc_is_collection_report(cc_event_id event)
{
    return digests[event];
}

void cc_collection_take(cc_collection *collection, const cc_event *report)
{
    if (collection->ranks[report->id] == 0)
        collection->ranks[report->id] = ++collection->last_rank;
    if (report->id == CC_EVENT_ObjectReferences) {
        uint64_t address = report->fields[0].value.number;
        uint32_t class = report->fields[1].value.symbol;
        collection->reports.failed |= !cc_map_put(&collection->classes, address, class);
        if (!is_app(collection, class))
            return;
        cc_buffer_append(&collection->app_objects, &address, sizeof address);
    }
    cc_buffer_append(&collection->reports, report, sizeof *report);
}

static int compare_addresses(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

void cc_collection_drain(cc_collection *collection, cc_buffer *out)
{
    cc_buffer *objects = &collection->app_objects;
    if (objects->size > 0)
        qsort(objects->data, CC_COUNT(objects, uint64_t), sizeof(uint64_t), compare_addresses);
    cc_buffer lines = {.failed = collection->reports.failed || objects->failed};
    for (size_t i = 0; i < CC_COUNT(&collection->reports, cc_event); i++) {
        const cc_event *report = &CC_ITEMS(&collection->reports, cc_event)[i];
        digests[report->id](
            &(digest){.collection = collection, .report = *report, .lines = &lines});
    }
    cc_blocks_drain(&lines, out);
    cc_buffer_free(&collection->reports);
    cc_buffer_free(objects);
    cc_map_free(&collection->classes);
    *collection = (cc_collection){.trace = collection->trace};
}
