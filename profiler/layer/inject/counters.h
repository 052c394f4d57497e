/* The counters in which injectors tell the harness what they have seen and done. Unlike the layer's
 * other counters, these are made as they are needed, and are shared between threads. */
#pragma once

#include "layer/core/call.h"
#include "trace/counters.h"
#include "trace/format.h"

/* Call it once, before the rest. */
void cc_inject_counters_start(void);

/* Counts one injection, with a line that tells the user what was done; keep to a few distinct
 * lines. Call it before doing the harm: the count outlasts a crash, and a run with none proves
 * nothing. */
void cc_inject_fired(const char *format, ...) __attribute__((format(CC_PRINTF, 1, 2)));

/* Counts one call that the plan was for, but at which its cause could not hold. Call it inside
 * cc_work_begin. */
void cc_count_ruled_out(void);

/* The counter with this meaning, made at its first use. If there is no room for it, the counter of
 * dropped counters; null without memory. Call it inside cc_work_begin. */
cc_counter *cc_inject_counter(cc_counter_meaning meaning);
void cc_inject_count(cc_counter *counter);

/* The counters of one injector's openings, by method. */
typedef struct cc_openings {
    const char *kind;   /* the injector's */
    const char *detail; /* which of its variants, or null */
    cc_counter *_Atomic counters[CC_METHOD_COUNT];
} cc_openings;

void cc_count_opening(cc_openings *openings, cc_activity activity);
