#include "layer/inject.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/map.h"
#include "layer/thread.h"
#include "log/events.h"
#include "trace/writer.h"

enum {
    MOST_COUNTERS = 4096,
    LONGEST_LABEL = 512,
};

const cc_injector *cc_active_injector;
static cc_injector *injectors;

static cc_lock naming = CC_LOCK_INITIALIZER;
static cc_counter_block *block;
static uint32_t counters_used;
static cc_counter *overflow; /* for all labels that come too late */
static cc_map by_label;      /* a label's hash to its counter */

void cc_add_injector(cc_injector *injector)
{
    injector->next = injectors;
    injectors = injector;
}

const char *cc_plan_text(const char *name)
{
    char variable[LONGEST_LABEL];
    (void)snprintf(variable, sizeof variable, "CORCHECK_INJECT_%s", name);
    const char *value = getenv(variable);
    return value ? value : "";
}

uint64_t cc_plan_number(const char *name)
{
    return strtoull(cc_plan_text(name), NULL, 0);
}

static uint64_t hash_of(const char *text)
{
    return cc_hash_text(CC_HASH_START, text) | 1;
}

static cc_counter *add_counter(const char *label, uint64_t key)
{
    if (!block || counters_used == MOST_COUNTERS)
        return NULL;
    cc_buffer name = {0};
    cc_buffer_puts(&name, label);
    cc_trace_name(block->first_symbol + counters_used, false, &name);
    cc_buffer_free(&name);
    cc_counter *counter = &block->counters[counters_used++];
    cc_map_put(&by_label, key, (uintptr_t)counter);
    return counter;
}

cc_counter *cc_inject_counter(const char *label)
{
    uint64_t key = hash_of(label);
    cc_lock_take(&naming);
    cc_counter *counter = (cc_counter *)(uintptr_t)cc_map_get(&by_label, key);
    counter = counter ? counter : add_counter(label, key);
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
    char label[LONGEST_LABEL] = "injected ";
    size_t used = strlen(label);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(label + used, sizeof label - used, format, arguments);
    va_end(arguments);

    cc_visit visit;
    bool began = cc_work_begin(&visit);
    cc_inject_count(cc_inject_counter(label));
    if (began)
        cc_work_end(visit);
}

void cc_inject_start(void)
{
    const char *kind = getenv("CORCHECK_INJECT");
    if (!kind)
        return;
    /* A block's symbols must be consecutive, and no other thread can take one yet. */
    uint32_t first_symbol = cc_trace_new_symbol();
    for (unsigned i = 1; i < MOST_COUNTERS; i++)
        cc_trace_new_symbol();
    block = cc_trace_counters(first_symbol, MOST_COUNTERS);
    overflow = cc_inject_counter("labels dropped");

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
