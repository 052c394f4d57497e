/* Windows' loader lock, which a thread holds in DllMain, in static constructors and destructors,
 * and in TLS callbacks. */
#pragma once

#include "layer/watch/lock/attempt.h"

/* Makes the attempt one for the loader lock. A thread needs that in order to start or to end, so a
 * wait for a thread is one too. So is any wait of the thread that holds it, if it lasts. */
void cc_claim_loader_lock(cc_attempt *made);

/* Takes the loader lock out of the setting if a library is being loaded. Nobody can be using that
 * library's locks yet, so their order with the loader lock does not matter. */
void cc_leave_out_load(cc_setting *setting);

/* Reports what the calling thread does under the loader lock, such as "waits for a thread". */
void cc_report_under_loader_lock(bool can_hang, const char *deed, const char *harm);
