/* cost.needless-write. Call these inside cc_work_begin. */
#pragma once

#include "layer/core/call.h"

/* For each request that is passed on. */
void cc_note_metadata_use(const cc_call *request);
/* For each that the runtime has answered. */
void cc_note_metadata_opened(const cc_call *request);
/* At Shutdown. */
void cc_check_needless_writes(void);
void cc_forget_metadata_use(void);
