/* Traces from before the CounterMeaning record name each counter with a label, such as
 * "rule id.dead". Nothing writes labels any more, and only this file reads them. */
#pragma once

#include "base/buffer.h"
#include "trace/counters.h"

/* Appends a cc_counter_meaning for each line of the label that has one. */
void cc_read_counter_label(cc_buffer *meanings, uint32_t symbol, cc_text label);
