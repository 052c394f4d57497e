/* An attachment is one stay of the subject in the process: from its Initialize or
 * InitializeForAttach to its unloading. The layer is never unloaded, and so sees every one. */
#pragma once

#include "layer/core/call.h"

/* Whether the subject came by InitializeForAttach. */
bool cc_is_attached(void);
bool cc_is_notification_only(void);
/* Whether Shutdown has begun, or a detach has been granted. */
bool cc_subject_is_leaving(void);
/* Whether the subject's library really left the process when it was last closed. If it did not,
 * its static variables may still hold what an earlier attachment was given. */
bool cc_subject_was_unmapped(void);

/* When the subject's library has been closed. Call it outside cc_work_begin. */
void cc_attachment_ended(bool still_mapped);
