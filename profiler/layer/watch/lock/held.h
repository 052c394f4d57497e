/* The subject's locks that the calling thread holds and awaits. There are none unless `lock` is
 * watched. All of this is safe in a signal handler, takes no lock, and keeps errno. */
#pragma once

#include "layer/watch/lock/claim.h"

typedef struct cc_held_lock {
    uintptr_t address;
    cc_lock_kind kind;
    cc_stack stack; /* that took it, or that waits for it */
} cc_held_lock;

/* Fills `locks`, oldest first, and returns how many it filled. */
size_t cc_held_locks(cc_held_lock *locks, size_t room);
/* False if the thread waits for none. A wait for a condition is not a wait for its mutex. */
bool cc_awaited_lock(cc_held_lock *lock);

/* Such as "mutex" or "read lock". */
const char *cc_lock_kind_name(cc_lock_kind kind);
