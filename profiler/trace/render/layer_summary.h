/* The parts of the summary that only the layer's traces have: counters and findings. */
#pragma once

#include "trace/reader.h"

/* "counters": {...}, summed over the threads. */
void cc_add_counters(cc_buffer *json, const cc_trace *trace);
/* Items of "in_progress". */
void cc_add_active_counters(cc_buffer *json, const cc_trace *trace);
/* An item of "findings", unless the finding was withdrawn. */
void cc_add_finding(cc_buffer *json, const cc_trace *trace, const cc_event *finding);
