#include "trace/render/heap.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "api/api.h"
#include "base/pattern.h"
#include "trace/render/heap_report.h"

enum {
    USUAL_LINES = 10,
    DRAIN_AT = 64 * 1024
};

void cc_heap_report_drain(cc_heap_report *report)
{
    cc_buffer *text = &report->text;
    if (text->size < DRAIN_AT)
        return;
    (void)fwrite(text->data, 1, text->size - 1, report->out);
    text->data[0] = text->data[text->size - 1];
    cc_buffer_truncate(text, 1);
}

/* The option's value, or null. */
static const char *option(char *const *options, const char *prefix)
{
    for (; *options; options++) {
        if (cc_starts_with(*options, prefix))
            return *options + strlen(prefix);
    }
    return NULL;
}

static uint64_t number_option(char *const *options, const char *prefix, uint64_t otherwise)
{
    const char *value = option(options, prefix);
    return value ? strtoull(value, NULL, 0) : otherwise;
}

static void note_failures(const cc_heap_map *map, cc_buffer *notes)
{
    if (map->trace->incomplete)
        cc_buffer_puts(notes, "The trace is incomplete: later collections may be missing.\n");
    if (FAILED((HRESULT)map->collected_status))
        cc_buffer_printf(notes, "The runtime gave no ranges for the collected heaps (0x%08x).\n",
                         map->collected_status);
    if (FAILED((HRESULT)map->frozen_status))
        cc_buffer_printf(notes, "The runtime did not describe the frozen heap (0x%08x).\n",
                         map->frozen_status);
    if (map->unplaced > 0)
        cc_buffer_printf(notes, "Objects in no range, counted only by type: %" PRIu64 ".\n",
                         map->unplaced);
    if (map->unsized > 0)
        cc_buffer_printf(notes, "Objects of unknown size, counted as 0 bytes: %" PRIu64 ".\n",
                         map->unsized);
}

static void write_notes(const cc_heap_map *map, cc_buffer *notes)
{
    note_failures(map, notes);
    if (map->heaps == 0)
        cc_buffer_puts(notes, "The API does not tell which heap owns a range, and here neither "
                              "does their order.\n");
    if (map->heaps > 1)
        cc_buffer_puts(notes, "The API does not tell which heap owns a range. The numbers follow "
                              "the order of its list, which the collector makes heap by heap.\n");
    cc_buffer_puts(notes, "The API does not tell what is committed");
    cc_buffer_puts(notes, map->mappings.size > 0
                              ? ". Here it is the part of a range that the process could access.\n"
                              : ", and the process's mappings could not be read.\n");
    if (map->total.open_ended)
        cc_buffer_puts(notes, "The API does not tell where a segment that is all gen2 ends, so a "
                              "figure with + is a lower bound.\n");
    if (map->collection.oldest < 2)
        cc_buffer_puts(notes, "Generations that were not collected may hold dead objects.\n");
}

static bool follow(cc_heap_report *report, const char *text)
{
    cc_heap_map *map = &report->map;
    uint64_t address = strtoull(text, NULL, 0);
    if (!cc_heap_object_at(map, address, &report->followed)) {
        (void)snprintf(map->problem, sizeof map->problem,
                       "no object starts at 0x%" PRIx64 " after collection %" PRIu64
                       "; --gc names the collection that the address is from",
                       address, map->collection.number);
        return false;
    }
    cc_heap_follow(map, address, &report->steps);
    return true;
}

const char *cc_show_heap(const cc_trace *trace, FILE *out, char *const *options)
{
    static cc_heap_report report; /* the problem's text outlasts the call */
    report = (cc_heap_report){
        .choice = {number_option(options, "lines=", USUAL_LINES), option(options, "types=")},
        .out = out,
    };
    const char *followed = option(options, "follow=");
    const char *problem = report.map.problem;
    if (cc_heap_map_read(&report.map, trace, number_option(options, "gc=", 0)) &&
        (!followed || follow(&report, followed))) {
        write_notes(&report.map, &report.notes);
        (option(options, "json") ? cc_heap_write_json : cc_heap_write_text)(&report);
        (void)fputs(cc_buffer_text(&report.text), out);
        bool failed = report.text.failed || report.notes.failed || report.steps.failed;
        problem = failed ? "out of memory" : NULL;
        if (fflush(out) != 0 || ferror(out)) {
            (void)snprintf(report.map.problem, sizeof report.map.problem,
                           "cannot write the heap map: %s", strerror(errno));
            problem = report.map.problem;
        }
    }
    cc_heap_map_free(&report.map);
    cc_buffer_free(&report.steps);
    cc_buffer_free(&report.notes);
    cc_buffer_free(&report.text);
    return problem;
}
