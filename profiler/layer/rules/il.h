/* The `il` rules' place in each call. Call these inside cc_work_begin. */
#pragma once

#include "layer/core/call.h"

/* Before a request is forwarded, and after it has returned. */
void cc_il_note_request(cc_call *request);
void cc_il_note_result(const cc_call *request);
/* Before and after a callback, whether or not the subject gets it. */
void cc_il_callback_begins(const cc_call *callback);
void cc_il_callback_ends(const cc_call *callback);
