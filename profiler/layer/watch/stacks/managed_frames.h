/* The calling thread's managed frames, from the runtime's own unwinder. */
#pragma once

#include "os/witness.h"

/* Only for a copy of the process. It changes the event mask, calls the runtime whatever state that
 * is in, and may wait for ever. So the real process pays nothing until it crashes or hangs. */
void cc_list_managed_frames(const cc_last_frame *last, cc_name_listener *listener);
