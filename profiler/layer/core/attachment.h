/* The subject's comings and goings. The layer is never unloaded, so it must forget all that it knew
 * of one attachment before the next: IDs die unseen in between. */
#pragma once

#include "layer/core/call.h"

/* Whether the subject came by InitializeForAttach; and whether it chose not to be the main one. */
bool cc_is_attached(void);
bool cc_is_notification_only(void);

/* Before and after a callback; after a request. */
void cc_attachment_callback_begins(const cc_call *callback);
void cc_attachment_callback_ends(const cc_call *callback);
void cc_attachment_note_result(const cc_call *request);
/* When the subject's library has been closed. Call it outside the layer's own work. */
void cc_attachment_ended(bool still_mapped);
