/* A request is a call from the subject to the runtime: validate, record, forward, record. */
#pragma once

#include "layer/core/call.h"

/* Says whether the forwarder is to make the call. It calls end either way. */
bool cc_request_begin(cc_call *request);
void cc_request_end(cc_call *request);
