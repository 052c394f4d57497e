#include <inttypes.h>

#include "trace/render/heap_report.h"

#define SUMS_HEAD "%15s %15s %15s %12s %15s %9s\n"
#define SUMS_NAMES "used", "committed", "reserved", "objects", "free", "gaps"

typedef struct figure {
    char text[32];
} figure;

/* With commas between the thousands, and a plus after a lower bound. */
static figure at_least(uint64_t number, bool may_be_more)
{
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    figure out = {0};
    char *at = out.text;
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    *at = may_be_more ? '+' : '\0';
    return out;
}

static figure exactly(uint64_t number)
{
    return at_least(number, false);
}

static void write_sums(cc_heap_report *report, const cc_heap_sums *sums)
{
    figure committed =
        report->map.mappings.size > 0 ? at_least(sums->committed, sums->open_ended) : (figure){"?"};
    cc_buffer_printf(&report->text, SUMS_HEAD, exactly(sums->used).text, committed.text,
                     at_least(sums->reserved, sums->open_ended).text, exactly(sums->objects).text,
                     exactly(sums->free).text, exactly(sums->gaps).text);
    cc_heap_report_drain(report);
}

static void write_title(cc_heap_report *report)
{
    const cc_heap_map *map = &report->map;
    cc_buffer *text = &report->text;
    cc_buffer_printf(
        text, "After collection %" PRIu64 " (gen%u%s), one of %zu mapped: ", map->collection.number,
        map->collection.oldest, map->collection.induced ? ", induced" : "",
        CC_COUNT(&map->collections, cc_mapped_collection));
    if (map->heaps > 0)
        cc_buffer_printf(text, "%d heap%s, ", map->heaps, map->heaps == 1 ? "" : "s");
    cc_buffer_printf(text, "laid out in %s. Sizes are in bytes.\n%s",
                     map->layout[0] == 'u' ? "an unknown way" : map->layout,
                     cc_buffer_text(&report->notes));
}

static void write_ranges(cc_heap_report *report)
{
    const cc_heap_range *ranges = CC_ITEMS(&report->map.ranges, cc_heap_range);
    cc_buffer *text = &report->text;
    for (size_t i = 0; i < CC_COUNT(&report->map.ranges, cc_heap_range); i++) {
        const cc_heap_range *range = &ranges[i];
        bool frozen = range->generation == CC_FROZEN_HEAP;
        if (i == 0 || range->heap != range[-1].heap ||
            frozen != (range[-1].generation == CC_FROZEN_HEAP)) {
            if (range->heap != CC_NO_HEAP)
                cc_buffer_printf(text, "\nHeap %d%s\n", range->heap,
                                 report->map.heaps > 1 ? ", by the list's order" : "");
            else
                cc_buffer_puts(text, frozen ? "\nFrozen heap, outside the collector's\n"
                                            : "\nHeap unknown\n");
            bool regions = !frozen && report->map.layout[0] == 'r';
            cc_buffer_printf(text, "  %7s %-6s %-14s " SUMS_HEAD, regions ? "region" : "segment",
                             "", "start", SUMS_NAMES);
        }
        cc_buffer_printf(text, "  %7zu %-6s 0x%012" PRIx64 " ", range->segment,
                         cc_generation_names[range->generation], range->start);
        write_sums(report, &range->sums);
    }
}

static void write_totals(cc_heap_report *report)
{
    cc_buffer_printf(&report->text, "\n%-31s " SUMS_HEAD, "Totals", SUMS_NAMES);
    for (unsigned i = 0; i < CC_GENERATIONS; i++) {
        if (i == CC_FROZEN_HEAP) {
            cc_buffer_printf(&report->text, "  %-29s ", "all collected");
            write_sums(report, &report->map.total);
        }
        cc_buffer_printf(&report->text, "  %-29s ", cc_generation_names[i]);
        write_sums(report, &report->map.generations[i]);
    }
}

static void write_address_space(cc_heap_report *report)
{
    if (report->map.mappings.size == 0)
        return;
    cc_address_use uses[CC_ADDRESS_USES];
    cc_heap_address_uses(&report->map, uses);
    cc_buffer_printf(&report->text, "\n%-49s %15s %17s\n", "Address space", "committed",
                     "reserved");
    for (size_t i = 0; i < CC_ADDRESS_USES; i++)
        cc_buffer_printf(&report->text, "  %-47s %15s %17s\n", uses[i].name,
                         exactly(uses[i].committed).text, exactly(uses[i].reserved).text);
}

typedef struct listing {
    cc_heap_report *report;
    const cc_heap_range *unannounced;
} listing;

static void announce(listing *state)
{
    if (state->unannounced)
        cc_buffer_printf(&state->report->text, "  %s from 0x%012" PRIx64 "\n",
                         cc_generation_names[state->unannounced->generation],
                         state->unannounced->start);
    state->unannounced = NULL;
}

static void write_run(void *context, const cc_heap_run *run)
{
    listing *state = context;
    cc_buffer *text = &state->report->text;
    announce(state);
    cc_buffer_printf(text, "    0x%012" PRIx64 " %15s %12s  ", run->start,
                     run->size ? exactly(run->size).text : "?",
                     run->count ? exactly(run->count).text : "-");
    if (run->count == 0)
        cc_buffer_puts(text, "(free)");
    else
        cc_heap_print_type(text, &state->report->map, run->type);
    cc_buffer_puts(text, "\n");
    cc_heap_report_drain(state->report);
}

static void write_walk(cc_heap_report *report)
{
    if (report->choice.lines == 0)
        return;
    cc_buffer_printf(&report->text, "\n%-18s %15s %12s  type\n", "Objects", "size", "in a row");
    for (size_t i = 0; i < CC_COUNT(&report->map.ranges, cc_heap_range); i++) {
        const cc_heap_range *range = &CC_ITEMS(&report->map.ranges, cc_heap_range)[i];
        listing state = {report, range};
        uint64_t more = cc_heap_list_range(&report->map, range, report->choice, write_run, &state);
        if (more > 0)
            cc_buffer_printf(&report->text, "    and %s more, which --objects all lists\n",
                             exactly(more).text);
    }
}

static void write_types(cc_heap_report *report)
{
    cc_buffer_printf(&report->text, "\n%-18s %15s %12s  type\n", "By type", "bytes", "objects");
    for (size_t i = 0; i < CC_COUNT(&report->map.types, cc_type_total); i++) {
        const cc_type_total *total = &CC_ITEMS(&report->map.types, cc_type_total)[i];
        if (!cc_heap_type_is_chosen(&report->map, total->type, report->choice.types))
            continue;
        cc_buffer_printf(&report->text, "%34s %12s  ", exactly(total->bytes).text,
                         exactly(total->objects).text);
        cc_heap_print_type(&report->text, &report->map, total->type);
        cc_buffer_puts(&report->text, "\n");
        cc_heap_report_drain(report);
    }
}

static void write_steps(cc_heap_report *report)
{
    cc_buffer_printf(&report->text, "Following %s bytes of ", exactly(report->followed.size).text);
    cc_heap_print_type(&report->text, &report->map, report->followed.type);
    cc_buffer_puts(&report->text, "\n");
    for (size_t i = 0; i < CC_COUNT(&report->steps, cc_object_step); i++) {
        const cc_object_step *step = &CC_ITEMS(&report->steps, cc_object_step)[i];
        cc_buffer_printf(&report->text, "  collection %" PRIu64 ": %s", step->collection,
                         cc_fate_names[step->fate]);
        if (step->fate != CC_DIED)
            cc_buffer_printf(&report->text, ", at 0x%012" PRIx64 " in %s", step->address,
                             step->generation < CC_GENERATIONS
                                 ? cc_generation_names[step->generation]
                                 : "no known range, so it is followed no further");
        cc_buffer_puts(&report->text, "\n");
    }
}

void cc_heap_write_text(cc_heap_report *report)
{
    if (report->steps.size > 0) {
        write_steps(report);
        return;
    }
    write_title(report);
    write_ranges(report);
    write_totals(report);
    write_address_space(report);
    write_walk(report);
    write_types(report);
}
