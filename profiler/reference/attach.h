/* The reference's attach and detach. */
#pragma once

#include "api/api.h"
#include "os/thread.h"

/* Asks the runtime to detach the profiler, which it does 300 ms later at the earliest. Any thread
 * may call it, outside a callback. */
CC_EXPORT void corcheck_detach(void);

HRESULT cc_initialize_for_attach(ICorProfilerCallback11 *self, IUnknown *runtime,
                                 const uint8_t *data, uint32_t size);
HRESULT cc_attach_completed(ICorProfilerCallback11 *self);
HRESULT cc_detach_succeeded(ICorProfilerCallback11 *self);

/* The part of `wanted` that this profiler may have, given how it was loaded. */
COR_PRF_MONITOR cc_permitted_events(COR_PRF_MONITOR wanted);
/* Whether it has been started. Its state is static, so each load of the library serves once. */
bool cc_is_spent(void);
void cc_note_started(void);
