/* The ways to show a trace's calls. Each returns false if memory ran out, and needs no more of it
 * for a longer trace. */
#pragma once

#include <stdio.h>

#include "trace/reader.h"

/* "CALLS NAME" for each method, the most called first. */
bool cc_show_counts(const cc_trace *trace, FILE *out);
/* Each thread's calls, indented. */
bool cc_show_tree(const cc_trace *trace, FILE *out);
/* The Trace Event Format's JSON object. */
bool cc_show_chrome(const cc_trace *trace, FILE *out);
/* speedscope's own format, with an evented profile for each thread. */
bool cc_show_speedscope(const cc_trace *trace, FILE *out);

/* If `view` is one of these and the trace lacks what it shows, says what. Otherwise null. */
const char *cc_lacking_for(bool (*view)(const cc_trace *, FILE *), const cc_trace *trace);
/* After `view` has shown the trace: why it may be wrong, or null. */
const char *cc_doubt_about(bool (*view)(const cc_trace *, FILE *), const cc_trace *trace);
