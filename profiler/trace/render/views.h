/* The ways to show a trace. Each returns false if memory ran out. */
#pragma once

#include <stdio.h>

#include "trace/reader.h"

/* Every event, in order: "SEQUENCE THREAD Name key=value ...". */
bool cc_show_text(const cc_trace *trace, FILE *out);
/* The app's own events, the same in every run of a deterministic app. */
bool cc_show_canonical(const cc_trace *trace, FILE *out);
/* JSON for the harness: how the process ended, event counts, and broken invariants. */
bool cc_show_summary(const cc_trace *trace, FILE *out);
