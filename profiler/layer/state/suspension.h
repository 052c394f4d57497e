/* The subject's own suspension of the runtime. */
#pragma once

#include <stdbool.h>

/* On any of its threads. */
bool cc_subject_holds_suspension(void);
bool cc_has_suspended_here(void);
/* Whether this thread's last SuspendRuntime failed. */
bool cc_suspension_has_failed_here(void);

/* Call it before ResumeRuntime is forwarded, since another thread may begin the next suspension at
 * once. False if there was none to end. */
bool cc_end_suspension(void);
