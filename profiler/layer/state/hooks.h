/* The subject's enter, leave and tailcall hooks, and its function ID mapper. The runtime gets the
 * layer's in their place. */
#pragma once

#include "layer/core/call.h"

/* Before and after any request; they act on those that register hooks or a mapper. */
void cc_hooks_substitute(cc_call *request);
void cc_hooks_registered(const cc_call *request);

bool cc_registers_hooks(const cc_call *request);
bool cc_subject_has_hooks(void);
