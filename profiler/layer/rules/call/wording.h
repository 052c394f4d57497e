/* The words of a finding about a refusal. */
#pragma once

#include "base/buffer.h"
#include "layer/core/call.h"

/* Appends "E_NOTIMPL", or the number if it has no name. */
void cc_append_failure(cc_buffer *out, HRESULT result);
/* Appends a text of api/refusals.api, with each {NAME} in it replaced. */
void cc_append_explanation(cc_buffer *out, const cc_call *request, const char *text);
