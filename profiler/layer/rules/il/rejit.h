/* The body and the map that a subject gives in GetReJITParameters. The runtime copies both. */
#pragma once

#include "layer/core/call.h"

void cc_rejit_begins(const cc_call *callback);
void cc_rejit_ends(const cc_call *callback);

/* Keeps a bad body from the runtime, which then compiles the original. */
void cc_check_rejit_body(cc_call *request);
void cc_note_rejit_map(const cc_call *request);
