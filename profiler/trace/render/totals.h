/* A trace's counters, summed by what they count. Only counters that were used are included. */
#pragma once

#include "trace/counters.h"
#include "trace/format.h"
#include "trace/reader.h"

typedef struct cc_total {
    cc_counter_meaning meaning;
    cc_counter sum;
} cc_total;

/* A thread was inside something that is counted when the trace ended. */
typedef struct cc_unfinished {
    cc_counter_meaning meaning;
    uint32_t thread;
} cc_unfinished;

typedef struct cc_totals {
    cc_buffer sums;       /* cc_total */
    cc_buffer unfinished; /* cc_unfinished */
} cc_totals;

/* False if memory ran out. Free the totals either way. */
bool cc_sum_counters(const cc_trace *trace, cc_totals *totals);
void cc_totals_free(cc_totals *totals);
