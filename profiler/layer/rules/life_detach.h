/* The life rules about a detach. */
#pragma once

#include "layer/core/report.h"

/* Before and after a request. */
void cc_check_not_detached(cc_call *request);
void cc_note_detach_request(const cc_call *request);
void cc_check_detach_result(const cc_call *request);

/* When the subject is given its Info; when its ProfilerDetachSucceeded has returned; and when its
 * library has been closed after that. */
void cc_note_info_lent(const cc_call *initialize);
void cc_note_detached(const cc_call *succeeded);
void cc_check_unloaded(bool still_mapped);

/* A callback that another thread is in, and the subject's function for it if that is known. Call it
 * before the library is closed. */
bool cc_find_running_callback(cc_activity *callback, uintptr_t *site);
