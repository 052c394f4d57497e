/* What a trace says of the process itself: its runtime, and which thread is which. */
#pragma once

#include "api/api.h"

/* Whether corcheck is attaching this library, as far as can be told before it is initialised. */
bool cc_is_being_attached(void);

/* Logs that Initialize has succeeded with this mask. */
void cc_log_ready(COR_PRF_MONITOR mask);

/* For ThreadAssignedToOSThread and ThreadNameChanged. */
void cc_thread_assigned(ThreadID thread, OSThreadID os_thread);
void cc_thread_named(ThreadID thread, const WCHAR *units, uint32_t length);
