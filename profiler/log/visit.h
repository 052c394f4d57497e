/* A visit is one call from the runtime into the profiler. It keeps errno, shows in the trace
 * which callback is in progress, and decides whether the runtime may still be called. */
#pragma once

#include "api/api.h"
#include "trace/event_id.h"

typedef struct cc_visit {
    int saved_errno;
    uint32_t outer_event;
} cc_visit;

/* `event` is 0 for a visit that is not to show as in progress. */
cc_visit cc_visit_begin(cc_event_id event);
void cc_visit_end(cc_visit visit);

/* The runtime's API, for use until this visit ends. Null before Initialize, outside a visit,
 * and in a visit that first asks after Shutdown. */
ICorProfilerInfo12 *cc_info(void);

void cc_info_open(ICorProfilerInfo12 *info);
/* Calls after Shutdown are undefined, so this waits for the other threads' visits to end. */
void cc_info_close(void);
