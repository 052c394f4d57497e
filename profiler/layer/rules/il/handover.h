/* When a body or a map that came through ICorProfilerInfo is judged.
 *
 * The runtime keeps the body's address and reads it later, so a subject may fill it in after the
 * call. It is judged when the enclosing callback returns. With no callback, a body that is not
 * valid at once has until the method is compiled, or until Shutdown. */
#pragma once

#include "layer/core/call.h"

/* Before and after SetILFunctionBody. */
void cc_handover_begins(cc_call *request);
void cc_handover_ends(const cc_call *request);
/* After GetILFunctionBody; after SetILInstrumentedCodeMap. */
void cc_note_body_read(const cc_call *request);
void cc_note_map(const cc_call *request);

void cc_settle_handovers(const cc_call *callback);
void cc_check_body_before_use(FunctionID function);
void cc_settle_unused_bodies(void);
