#include "layer/inject/injector.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/map.h"
#include "layer/core/thread.h"
#include "log/events.h"
#include "trace/writer.h"

enum {
    MOST_COUNTERS = 4096,
    LONGEST_TEXT = 512,
};

const cc_injector *cc_active_injector;
static cc_injector *injectors;

static cc_lock naming = CC_LOCK_INITIALIZER;
static cc_counter_block *block;
static uint32_t counters_used;
static cc_counter *overflow; /* stands in for each counter that there is no room for */
static cc_map by_meaning;    /* a meaning's key_of to its counter */

void cc_add_injector(cc_injector *injector)
{
    injector->next = injectors;
    injectors = injector;
}

const char *cc_plan_text(const char *name)
{
    char variable[LONGEST_TEXT];
    (void)snprintf(variable, sizeof variable, "CORCHECK_INJECT_%s", name);
    const char *value = getenv(variable);
    return value ? value : "";
}

uint64_t cc_plan_number(const char *name)
{
    return strtoull(cc_plan_text(name), NULL, 0);
}

static uint64_t key_of(const cc_counter_meaning *meaning)
{
    const cc_text texts[] = {meaning->name, meaning->detail, meaning->place};
    const uint64_t numbers[] = {meaning->counts, meaning->offset, texts[0].size, texts[1].size};
    uint64_t hash = cc_hash(CC_HASH_START, numbers, sizeof numbers);
    for (size_t i = 0; i < CC_LENGTH(texts); i++)
        hash = cc_hash(hash, texts[i].start, texts[i].size);
    return hash | 1;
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

/* Unlike the layer's other counters, these are shared between threads. */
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

    cc_visit visit;
    bool began = cc_work_begin(&visit);
    cc_inject_count(cc_inject_counter(
        (cc_counter_meaning){.counts = CC_COUNTS_INJECTED, .name = cc_text_of(what)}));
    if (began)
        cc_work_end(visit);
}

void cc_inject_start(void)
{
    const char *kind = getenv("CORCHECK_INJECT");
    if (!kind)
        return;
    block = cc_trace_counters(cc_trace_new_symbols(MOST_COUNTERS), MOST_COUNTERS);
    overflow = cc_inject_counter((cc_counter_meaning){.counts = CC_COUNTS_DROPPED_COUNTERS});

    const cc_injector *injector = injectors;
    while (injector && strcmp(injector->kind, kind) != 0)
        injector = injector->next;
    if (injector && (!injector->start || injector->start()))
        cc_active_injector = injector;
    else
        cc_log_ProfilerError("the layer cannot follow the plan in CORCHECK_INJECT");
}

void cc_inject_now(cc_point point, cc_call *call)
{
    int saved_errno = errno;
    cc_active_injector->at(point, call);
    errno = saved_errno;
}
