/* Tells a lock from an earlier one at its address.
 *
 * An SRW lock has no bit to spare, and a std::mutex is neither initialised nor destroyed by any
 * call. So a lock is taken to be new when its memory is: a new heap block, or a new stack frame. */
#pragma once

#include "layer/watch/lock/holder.h"

cc_lock_id cc_windows_lock_id(const cc_holder *own, const cc_setting *setting, const void *lock);
/* Never false for a lock that has been given an ID. */
bool cc_may_have_id(const void *lock);
void cc_note_new_memory(const void *start, size_t size);

/* Readers wait for each other only if the lock has had a writer. */
void cc_note_srw_writer(cc_lock_id id);
cc_lock_mode cc_srw_reading_mode(cc_lock_id id);
