/* Vectored handlers that must see a fault before those that were added later. */
#pragma once

#include "os/windows/system.h"

/* Adds it in front of all others. `latest` has its handle, and the one that it replaces. */
void cc_put_handler_first(void *_Atomic *latest, PVECTORED_EXCEPTION_HANDLER handler);
