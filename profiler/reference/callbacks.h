/* The profiler's callbacks. Their entries are generated from the API table: each logs its
 * arguments, and calls the handler of the same name if there is one. */
#pragma once

#include "api/api.h"

extern const ICorProfilerCallback11Vtbl cc_callbacks;

/* What the profiler does beyond logging. A null handler answers S_OK. */
extern ICorProfilerCallback11Vtbl cc_handlers;

/* What Initialize does once the settings have been read. */
HRESULT cc_profiler_start(IUnknown *runtime);
/* Ends the EventPipe session that it began, if any. */
void cc_stop_listening(ICorProfilerInfo12 *info);

HRESULT cc_profiler_query_interface(ICorProfilerCallback11 *self, const GUID *iid, void **object);
uint32_t cc_profiler_count_reference(ICorProfilerCallback11 *self);
