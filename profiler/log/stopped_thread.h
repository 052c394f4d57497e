/* On Windows, RuntimeThreadSuspended for another thread comes while that thread is stopped, at any
 * instruction. It may hold a lock of ours or of the heap's, so nothing can be logged until the
 * RuntimeThreadResumed that follows on the same thread. The generated loggers call these. */
#pragma once

#include <stdbool.h>

#include "api/api.h"

/* False if the record can be written now. */
bool cc_put_off_suspension(ThreadID thread);
/* Writes the record that this thread has put off, if there is one. */
void cc_log_put_off_suspension(void);
