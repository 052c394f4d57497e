/* When and where something happened, for the history in a finding. */
#pragma once

#include "base/buffer.h"
#include "layer/core/call.h"

typedef struct cc_moment {
    uint32_t milliseconds; /* since the first moment */
    uint32_t thread;
    cc_activity activity;
} cc_moment;

cc_moment cc_moment_of(const cc_call *call);
/* Appends a line: "`what` in ModuleLoadFinished, on t1, at 12 ms". */
void cc_append_moment(cc_buffer *history, const char *what, cc_moment moment);
