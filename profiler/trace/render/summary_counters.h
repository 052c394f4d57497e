/* The parts of the summary that come from counters. */
#pragma once

#include "trace/render/totals.h"

/* "in_progress": the calls that had not returned when the trace ended. */
void cc_add_in_progress(cc_buffer *json, const cc_trace *trace, const cc_totals *totals);
/* "activities", "checks", "dropped", "sites", "calls_in_no_library", "openings" and "injected". */
void cc_add_totals(cc_buffer *json, const cc_totals *totals);
