/* Which of a loader's inner libraries asked for each flag of the event mask. */
#pragma once

#include "layer/core/inner.h"
#include "layer/core/origin.h"

/* A call of SetEventMask or SetEventMask2 that is in progress, be it the runtime's or a proxy's. */
void cc_note_mask_asked(const cc_call *request);

typedef struct cc_askers {
    size_t count;
    uintptr_t sites[CC_MOST_INNERS]; /* for a finding */
    cc_origin origins[CC_MOST_INNERS];
} cc_askers;

/* Where each inner library asked for the one flag. If none is known to have, this has the
 * subject's own call, with 0 as its site. */
cc_askers cc_askers_of(COR_PRF_MONITOR flag);

/* The function that really handles a callback of this flag's. That is the subject's own, unless
 * inner libraries asked for the flag. Then it is one of theirs, and an empty one only if all are.
 */
uintptr_t cc_handler_of(cc_activity callback, COR_PRF_MONITOR flag);
