/* Tells a lock from an earlier one at its address, where the lock has no room for a number. Safe in
 * a signal handler. */
#pragma once

#include "layer/watch/lock/claim.h"

cc_lock_id cc_id_by_address(uintptr_t address);
/* The next lock at the address is another. */
void cc_note_initialisation(uintptr_t address);
