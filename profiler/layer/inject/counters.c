#include "layer/inject/counters.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/map.h"
#include "layer/core/thread.h"
#include "layer/watch/stacks/informant.h"
#include "trace/writer.h"

enum {
    MOST_COUNTERS = 4096,
    LONGEST_TEXT = 512,
};

static cc_lock naming = CC_LOCK_INITIALIZER;
static cc_counter_block *block;
static uint32_t counters_used;
static cc_counter *overflow; /* stands in for each counter that there is no room for */
static cc_map by_meaning;    /* a meaning's key_of to its counter */

static uint64_t hash_with(uint64_t hash, cc_text text)
{
    return cc_hash(cc_hash(hash, text.start, text.size), "", 1);
}

static uint64_t key_of(const cc_counter_meaning *meaning)
{
    uint64_t hash = cc_hash(CC_HASH_START, &meaning->counts, sizeof meaning->counts);
    hash = cc_hash(hash, &meaning->offset, sizeof meaning->offset);
    return hash_with(hash_with(hash_with(hash, meaning->name), meaning->detail), meaning->place) |
           1;
}

static cc_counter *add_counter(cc_counter_meaning meaning, uint64_t key)
{
    if (!block || counters_used == MOST_COUNTERS)
        return NULL;
    meaning.symbol = block->first_symbol + counters_used;
    cc_trace_explain_counter(meaning);
    cc_counter *counter = &block->counters[counters_used++];
    cc_map_put(&by_meaning, key, (uintptr_t)counter);
    return counter;
}

cc_counter *cc_inject_counter(cc_counter_meaning meaning)
{
    uint64_t key = key_of(&meaning);
    cc_lock_take(&naming);
    cc_counter *counter = cc_map_pointer(&by_meaning, key);
    counter = counter ? counter : add_counter(meaning, key);
    counter = counter ? counter : overflow;
    cc_lock_drop(&naming);
    return counter;
}

void cc_inject_counters_start(void)
{
    block = cc_trace_counters(cc_trace_new_symbols(MOST_COUNTERS), MOST_COUNTERS);
    overflow = cc_inject_counter((cc_counter_meaning){.counts = CC_COUNTS_DROPPED_COUNTERS});
}

void cc_inject_count(cc_counter *counter)
{
    if (counter)
        __atomic_fetch_add(&counter->calls, 1, __ATOMIC_RELAXED);
}

void cc_inject_fired(const char *format, ...)
{
    char what[LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);

    cc_remember_injected_call();
    cc_visit visit;
    bool began = cc_work_begin(&visit);
    cc_inject_count(cc_inject_counter(
        (cc_counter_meaning){.counts = CC_COUNTS_INJECTED, .name = cc_text_of(what)}));
    if (began)
        cc_work_end(visit);
}

void cc_count_ruled_out(void)
{
    cc_inject_count(cc_inject_counter(
        (cc_counter_meaning){.counts = CC_COUNTS_OPENING, .name = cc_text_of("ruled-out")}));
}

void cc_count_opening(cc_openings *openings, cc_activity activity)
{
    if (!openings->counters[activity]) {
        cc_visit visit;
        bool began = cc_work_begin(&visit);
        openings->counters[activity] = cc_inject_counter((cc_counter_meaning){
            .counts = CC_COUNTS_OPENING,
            .name = cc_text_of(openings->kind),
            .detail = cc_text_of(openings->detail),
            .place = cc_text_of(cc_bare_name(activity)),
        });
        if (began)
            cc_work_end(visit);
    }
    cc_inject_count(openings->counters[activity]);
}
