/* The canonical view of what a garbage collection reports.
 *
 * The reports come in batches of addresses, cut and ordered by where objects happen to lie. They
 * are shown as one line for each of the app's objects, named by the class that the heap walk at the
 * collection's end gives it. Callbacks keep the order in which each first came. */
#pragma once

#include "trace/reader.h"

/* Start with a zeroed one that has its `trace`. */
typedef struct cc_collection {
    const cc_trace *trace;
    cc_buffer reports;     /* cc_event: all but the framework's ObjectReferences */
    cc_map classes;        /* the address of each object in the walk to its class's symbol */
    cc_buffer app_objects; /* uint64_t: the addresses of the app's */
    uint32_t ranks[CC_EVENT_LIMIT];
    uint32_t last_rank;
} cc_collection;

bool cc_is_collection_report(cc_event_id event);
void cc_collection_take(cc_collection *collection, const cc_event *report);
/* Appends the lines for the reports so far, and makes `collection` empty again. */
void cc_collection_drain(cc_collection *collection, cc_buffer *out);
