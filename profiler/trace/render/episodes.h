/* The canonical view of loading, compiling and unloading.
 *
 * Whichever thread first needs a thing loads or compiles it, so these events are taken out of the
 * threads' sections. An episode is the events of one load or compilation, in their true order;
 * episodes are sorted by the name of their subject. */
#pragma once

#include "trace/reader.h"

/* Start with a zeroed one that has its `trace`. */
typedef struct cc_episodes {
    const cc_trace *trace;
    cc_buffer all;    /* episode, each numbered by its place from 1 */
    cc_map open;      /* a subject's key to the number of its open episode */
    cc_map innermost; /* a thread to the number of the episode that it began last */
} cc_episodes;

/* Takes the event if it is of this kind, and says whether it was. */
bool cc_episodes_take(cc_episodes *episodes, const cc_event *event);
/* Appends the app's episodes, and frees all. */
void cc_episodes_drain(cc_episodes *episodes, cc_buffer *out);
