/* The profiler object that the runtime gets. It offers the same interfaces as the subject's. */
#pragma once

#include "layer/core/call.h"

extern const ICorProfilerCallback11Vtbl cc_layer_callbacks;

HRESULT cc_layer_query_interface(ICorProfilerCallback11 *self, const GUID *iid, void **object);
uint32_t cc_layer_add_reference(ICorProfilerCallback11 *self);
uint32_t cc_layer_release(ICorProfilerCallback11 *self);

/* Takes over the reference to the subject's object, and returns the layer's. */
ICorProfilerCallback11 *cc_profiler_wrap(IUnknown *object);
/* The subject's newest callback interface. */
ICorProfilerCallback11 *cc_subject_profiler(void);
/* That interface's index in CC_CALLBACK_IIDS. */
size_t cc_subject_version(void);
/* Whether the runtime holds a reference. */
bool cc_profiler_in_use(void);
