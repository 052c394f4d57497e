/* The event mask. The runtime is given the subject's and a few cheap flags that show the layer
 * when IDs die. The subject sees neither those flags nor their events. */
#pragma once

#include "layer/core/call.h"

COR_PRF_MONITOR cc_subject_mask(void);

/* Adds the events that the `il` rules need, once the subject has set a body. */
void cc_watch_compilation(ICorProfilerInfo12 *info);
