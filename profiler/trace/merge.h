/* A trace's events in the order in which they happened, merged from its threads. */
#pragma once

#include "trace/reader.h"

typedef void cc_event_visitor(void *context, const cc_event *event);

/* Calls `visit` for each event. Returns false if memory ran out. */
bool cc_trace_each_event(const cc_trace *trace, cc_event_visitor *visit, void *context);
