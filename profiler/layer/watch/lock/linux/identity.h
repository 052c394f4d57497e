/* Tells a lock from an earlier one at its address. Safe in a signal handler.
 *
 * A std::mutex is neither initialised nor destroyed by any call. But every way to make a lock
 * clears a word in it that the C library does not use, so the lock's number is kept there. That
 * takes no table, however many locks there are. */
#pragma once

#include <pthread.h>

#include "layer/watch/lock/identity.h"

cc_lock_id cc_mutex_id(pthread_mutex_t *mutex);
cc_lock_id cc_rwlock_id(pthread_rwlock_t *lock);
/* The locks that have no such word all need a call to initialise them. */
bool cc_has_room_for_number(pthread_mutex_t *mutex);

/* Whether the lock has been given a number. The runtime's never are. */
bool cc_is_numbered_mutex(pthread_mutex_t *mutex);
bool cc_is_numbered_rwlock(pthread_rwlock_t *lock);

/* The next owner of such a mutex is told if the last one has ended. */
bool cc_is_robust(const pthread_mutex_t *mutex);

/* Readers wait for each other only if the lock prefers writers, and has had one. */
void cc_note_writer(pthread_rwlock_t *lock);
cc_lock_mode cc_reading_mode(pthread_rwlock_t *lock);
