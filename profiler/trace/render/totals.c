#include "trace/render/totals.h"

#include "trace/counter_labels.h"

static bool is_same(const cc_counter_meaning *a, const cc_counter_meaning *b)
{
    return a->counts == b->counts && a->offset == b->offset && cc_text_equal(a->name, b->name) &&
           cc_text_equal(a->detail, b->detail) && cc_text_equal(a->place, b->place);
}

static cc_total *total_for(cc_buffer *sums, const cc_counter_meaning *meaning)
{
    for (size_t i = 0; i < CC_COUNT(sums, cc_total); i++) {
        if (is_same(&CC_ITEMS(sums, cc_total)[i].meaning, meaning))
            return &CC_ITEMS(sums, cc_total)[i];
    }
    cc_total *added = cc_buffer_extend(sums, sizeof *added);
    if (added)
        *added = (cc_total){.meaning = *meaning};
    return added;
}

static void add(cc_totals *totals, const cc_counter_meaning *meaning, const cc_counter *counter,
                uint32_t thread)
{
    cc_total *total = total_for(&totals->sums, meaning);
    if (!total)
        return;
    total->sum.calls += counter->calls;
    total->sum.nanoseconds += counter->nanoseconds;
    if (counter->longest > total->sum.longest)
        total->sum.longest = counter->longest;
    if (counter->active > 0 && cc_counts_calls(meaning->counts))
        cc_buffer_append(&totals->unfinished, &(cc_unfinished){*meaning, thread},
                         sizeof(cc_unfinished));
}

static void list_meanings(const cc_trace *trace, uint32_t symbol, cc_buffer *meanings)
{
    const cc_name *name = cc_trace_name_of(trace, symbol);
    cc_buffer_truncate(meanings, 0);
    cc_read_counter_label(meanings, symbol, (cc_text){name->text, name->size});
    for (uint32_t place = name->meaning; place != 0;) {
        const cc_meaning_entry *entry = &CC_ITEMS(&trace->meanings, cc_meaning_entry)[place - 1];
        cc_buffer_append(meanings, &entry->meaning, sizeof entry->meaning);
        place = entry->earlier;
    }
}

bool cc_sum_counters(const cc_trace *trace, cc_totals *totals)
{
    cc_buffer meanings = {0};
    for (size_t i = 0; i < CC_COUNT(&trace->counters, const cc_counter_block *); i++) {
        const cc_counter_block *block = CC_ITEMS(&trace->counters, const cc_counter_block *)[i];
        for (uint32_t at = 0; block->first_symbol != 0 && at < block->count; at++) {
            if (block->counters[at].calls == 0)
                continue;
            list_meanings(trace, block->first_symbol + at, &meanings);
            for (size_t each = 0; each < CC_COUNT(&meanings, cc_counter_meaning); each++)
                add(totals, &CC_ITEMS(&meanings, cc_counter_meaning)[each], &block->counters[at],
                    block->thread);
        }
    }
    bool failed = meanings.failed || totals->sums.failed || totals->unfinished.failed;
    cc_buffer_free(&meanings);
    return !failed;
}

void cc_totals_free(cc_totals *totals)
{
    cc_buffer_free(&totals->sums);
    cc_buffer_free(&totals->unfinished);
}
