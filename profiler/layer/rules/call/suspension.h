/* The subject's own suspension of the runtime. */
#pragma once

#include <stdbool.h>

/* On any of its threads. */
bool cc_subject_holds_suspension(void);
bool cc_has_suspended_here(void);
/* Whether this thread's last SuspendRuntime failed. */
bool cc_suspension_has_failed_here(void);
