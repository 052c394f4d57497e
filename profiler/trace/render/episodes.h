/* The canonical view of loading, compiling and unloading.
 *
 * Whichever thread first needs a thing loads or compiles it, so these events are taken out of the
 * threads' sections. An episode is the events of one load or compilation, in their true order;
 * episodes are sorted by the name of their subject. */
#pragma once

#include "trace/reader.h"
#include "trace/spill/rope.h"

/* Start with a zeroed one that has its `trace`. */
typedef struct cc_episodes {
    const cc_trace *trace;
    cc_store all;   /* episode, each numbered by its place from 1 */
    cc_store texts; /* their ropes */
    cc_buffer line;
    cc_map open; /* a subject's key to the number of its open episode */
    size_t open_count;
    cc_map innermost; /* a thread to the number of the episode that it began last */
} cc_episodes;

/* Takes the event if it is of this kind, and says whether it was. */
bool cc_episodes_take(cc_episodes *episodes, const cc_event *event);
/* Puts out the app's episodes, and frees all. False if anything had failed. */
bool cc_episodes_drain(cc_episodes *episodes, cc_sink out);
