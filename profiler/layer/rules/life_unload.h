/* The life rules: shutdown, unloading and exceptions. */
#pragma once

#include "layer/core/report.h"
#include "os/loader.h"

/* When the subject's Shutdown has returned; and before each request. */
void cc_note_shutdown(void);
void cc_check_not_shut_down(cc_call *request);

/* Call the rest outside the layer's own work. */

typedef struct cc_unload_check {
    cc_code_range code;
    cc_buffer inside; /* the threads that were in the code, as uint32_t */
    cc_finding_number threads, callback, handler;
} cc_unload_check;

/* Before and after the subject's library is closed. `earlier` lists, as uint32_t, the threads that
 * were there before it was opened. */
cc_unload_check cc_unload_begin(void *library, const cc_buffer *earlier);
void cc_unload_end(cc_unload_check *check, bool still_mapped);

/* When the unwinder, in search of a handler, has reached a frame of the layer's. */
void cc_report_escaping_exception(void);
