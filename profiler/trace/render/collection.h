/* The canonical view of what a garbage collection reports.
 *
 * The reports come in batches of addresses, cut and ordered by where objects happen to lie. They
 * are shown as one line for each of the app's objects, named by the class that the heap walk at the
 * collection's end gives it. Callbacks keep the order in which each first came. */
#pragma once

#include "trace/reader.h"
#include "trace/render/walked.h"
#include "trace/spill/rope.h"

/* Start with a zeroed one that has its `trace`. */
typedef struct cc_collection {
    const cc_trace *trace;
    cc_store store;
    cc_rope reports; /* where each lies in the trace, but for the framework's ObjectReferences */
    cc_walked walk;
    uint32_t ranks[CC_EVENT_LIMIT];
    uint32_t last_rank;
} cc_collection;

bool cc_is_collection_report(cc_event_id event);
void cc_collection_take(cc_collection *collection, const cc_event *report);
/* Puts out the lines for the reports so far, and makes `collection` empty again. `heading` goes
 * before them, if there are any. */
void cc_collection_drain(cc_collection *collection, const char *heading, cc_sink out);
/* False if it had failed. */
bool cc_collection_free(cc_collection *collection);
