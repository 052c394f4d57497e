/* The event mask. The runtime is given the subject's and a few cheap flags that show the layer
 * when IDs die. The subject sees neither those flags nor their events. */
#pragma once

#include "layer/core/call.h"

COR_PRF_MONITOR cc_subject_mask(void);

/* Asks for the layer's own events. Call it before the subject's Initialize. */
void cc_mask_start(ICorProfilerInfo12 *info);
/* Adds the events that the `il` rules need, once the subject has set a body. */
void cc_watch_compilation(ICorProfilerInfo12 *info);
/* Answers SetEventMask, SetEventMask2, GetEventMask and GetEventMask2 in the runtime's place, and
 * says whether the call was one of them. Call it outside the layer's own work. */
bool cc_mask_answer(cc_call *request);
