/* The event mask. The runtime is given the subject's and a few cheap flags that show the layer
 * when IDs die. The subject sees neither those flags nor their events. */
#pragma once

#include "layer/core/origin.h"

COR_PRF_MONITOR cc_subject_mask(void);
/* Whether any of these flags has been in the subject's mask during this attachment. */
bool cc_subject_has_had(COR_PRF_MONITOR flags);
/* The call that last added this one flag. */
cc_origin cc_origin_of_flag(COR_PRF_MONITOR flag);
/* Whether the subject has had a flag that makes the runtime keep the generations' bounds. */
bool cc_has_watched_collections(void);

/* Of SetEventMask or SetEventMask2. The former clears the high word, and has 0 in its place. */
static inline COR_PRF_MONITOR cc_mask_asked_for(const cc_call *request)
{
    return request->arguments[0] | request->arguments[1] << 32;
}

/* Adds the events that the `il` rules need, once the subject has set a body. */
void cc_watch_compilation(ICorProfilerInfo12 *info);
/* Has the runtime send exception events from each beginning to its end. `info` may be null. */
void cc_watch_exceptions(ICorProfilerInfo12 *info, bool begins);
/* Walks this thread's managed frames, with the flag for that set only meanwhile. */
void cc_walk_own_stack(ICorProfilerInfo12 *info, StackSnapshotCallback *visit, void *context);
