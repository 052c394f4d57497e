#include "trace/render/collection.h"

#include <string.h>

#include "trace/format.h"
#include "trace/render/line_tally.h"
#include "trace/render/print.h"

/* The trace's memory is given back each time this much has been read again. */
enum {
    MOST_WORDS_HELD = 16 * 1024
};

typedef struct report_place {
    const uint32_t *start;
    uint64_t thread;
} report_place;

/* Turns reports into lines. */
typedef struct digest {
    cc_collection *collection;
    cc_event report;
    cc_line_tally lines;
    bool any_lines;
    cc_words held; /* the part of the trace that has been read since the last release */
} digest;

static bool is_app(const cc_collection *collection, uint32_t symbol)
{
    return cc_trace_name_of(collection->trace, symbol)->app;
}

static uint32_t class_at(const digest *work, uint64_t address)
{
    return cc_walked_class(&work->collection->walk, address);
}

static cc_value next(digest *work, unsigned field)
{
    cc_value value = {0};
    cc_field_next(&work->report.fields[field], &value);
    return value;
}

static void add_class(digest *work, const char *before, uint32_t class)
{
    if (work->lines.line.size == 0)
        cc_buffer_puts(&work->lines.line, cc_event_types[work->report.id].name);
    cc_tally_make_room(&work->lines);
    cc_buffer_puts(&work->lines.line, before);
    /* A string literal, for one, lies outside the heap that is walked. */
    if (class == 0)
        cc_buffer_puts(&work->lines.line, "?");
    else
        cc_print_symbol(&work->lines.line, work->collection->trace, class);
}

static void add_value(digest *work, const char *before, unsigned field, const cc_value *value)
{
    cc_buffer_puts(&work->lines.line, before);
    cc_print_value(&work->lines.line, work->collection->trace, work->report.fields[field].type,
                   value, CC_STYLE_CANONICAL);
}

static void end_line(digest *work, const char *ending)
{
    cc_buffer_puts(&work->lines.line, ending);
    cc_tally_end_line(&work->lines, work->collection->ranks[work->report.id]);
    work->any_lines = true;
}

static void digest_finalizable(digest *work)
{
    if (!is_app(work->collection, work->report.fields[1].value.symbol))
        return;
    cc_print_event(&work->lines.line, work->collection->trace, &work->report, CC_STYLE_CANONICAL);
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

/* The last two fields are where each range lies after the collection, and its length. */
static void digest_ranges(digest *work)
{
    cc_walked *walk = &work->collection->walk;
    unsigned lengths = cc_event_types[work->report.id].field_count - 1;
    while (work->report.fields[lengths].count > 0) {
        uint64_t start = next(work, lengths - 1).number;
        uint64_t length = next(work, lengths).number;
        for (uint64_t i = cc_walked_find(walk, start); i < walk->count; i++) {
            cc_walked_object object = cc_walked_at(walk, i);
            if (object.address - start >= length)
                break;
            if (is_app(work->collection, (uint32_t)object.class)) {
                add_class(work, " object=", class_at(work, object.address));
                end_line(work, "\n");
            }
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
    cc_buffer_puts(&work->lines.line, " references=[");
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
        cc_walked_add(&collection->walk, (cc_walked_object){address, class});
        if (!is_app(collection, class))
            return;
    }
    report_place place = {report->start, report->thread};
    cc_rope_append(&collection->store, &collection->reports, &place, sizeof place);
}

static void hold(digest *work, cc_words record)
{
    uintptr_t distance = (uintptr_t)record.end - (uintptr_t)work->held.at;
    if (distance / sizeof(uint32_t) <= MOST_WORDS_HELD) {
        work->held.end = record.end;
        return;
    }
    if (work->held.at)
        cc_trace_release(work->collection->trace, work->held);
    work->held = record;
}

static void digest_report(digest *work, report_place place)
{
    cc_words record = {place.start, place.start + (*place.start >> CC_RECORD_WORDS_SHIFT),
                       work->collection->trace->timed};
    hold(work, record);
    work->report.thread = (uint32_t)place.thread;
    if (!cc_trace_take(&record, CC_MAX_SYMBOL, &work->report) && digests[work->report.id])
        digests[work->report.id](work);
}

void cc_collection_drain(cc_collection *collection, const char *heading, cc_sink out)
{
    cc_walked_sort(&collection->walk);
    digest work = {.collection = collection, .lines.store = &collection->store};
    cc_rope_reader reports = cc_rope_open(&collection->store, &collection->reports);
    for (report_place place; cc_rope_read(&reports, &place, sizeof place);)
        digest_report(&work, place);
    if (work.held.at)
        cc_trace_release(collection->trace, work.held);
    /* Lines made without the walk would be wrong. */
    collection->store.failed |= collection->walk.objects.failed;
    if (work.any_lines)
        cc_sink_puts(out, heading);
    cc_tally_drain(&work.lines, out);

    cc_store_clear(&collection->store);
    cc_walked_clear(&collection->walk);
    collection->reports = (cc_rope){0};
    memset(collection->ranks, 0, sizeof collection->ranks);
    collection->last_rank = 0;
}

bool cc_collection_free(cc_collection *collection)
{
    bool sound = cc_walked_free(&collection->walk);
    return cc_store_free(&collection->store) && sound;
}
