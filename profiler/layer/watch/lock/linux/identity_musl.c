/* musl's locks are arrays of 32-bit words, with no aligned pair to spare. So a lock's ID is made of
 * its number and its address, and a copy of the lock gets another. */
#include <stdatomic.h>

#include "base/hash.h"
#include "layer/watch/lock/linux/identity.h"

enum {
    /* Places in the array. */
    MUTEX_KIND = 0,
    RWLOCK_SHARING = 2,
    UNUSED_WORD = 3,

    /* Flags in a mutex's kind. */
    ROBUST = 4,
    PROCESS_SHARED = 128,
};

typedef _Atomic uint32_t stamp;

static stamp last_number;

/* Null if another process may use the word. */
static stamp *mutex_stamp(pthread_mutex_t *mutex)
{
    return mutex->__u.__i[MUTEX_KIND] & PROCESS_SHARED ? NULL : (stamp *)mutex + UNUSED_WORD;
}

static stamp *rwlock_stamp(pthread_rwlock_t *lock)
{
    return lock->__u.__i[RWLOCK_SHARING] ? NULL : (stamp *)lock + UNUSED_WORD;
}

static cc_lock_id id_of(const void *lock, stamp *place)
{
    if (!place)
        return cc_id_by_address((uintptr_t)lock);
    while (*place == 0)
        atomic_compare_exchange_strong(place, &(uint32_t){0}, ++last_number);
    return cc_mix(cc_mix(1, (uintptr_t)lock), *place) | UINT64_C(1) << 63;
}

cc_lock_id cc_mutex_id(pthread_mutex_t *mutex)
{
    return id_of(mutex, mutex_stamp(mutex));
}

cc_lock_id cc_rwlock_id(pthread_rwlock_t *lock)
{
    return id_of(lock, rwlock_stamp(lock));
}

bool cc_has_room_for_number(pthread_mutex_t *mutex)
{
    return mutex_stamp(mutex);
}

static bool is_stamped(const stamp *place)
{
    return place && *place != 0;
}

bool cc_is_numbered_mutex(pthread_mutex_t *mutex)
{
    return is_stamped(mutex_stamp(mutex));
}

bool cc_is_numbered_rwlock(pthread_rwlock_t *lock)
{
    return is_stamped(rwlock_stamp(lock));
}

bool cc_is_robust(const pthread_mutex_t *mutex)
{
    return mutex->__u.__i[MUTEX_KIND] & ROBUST;
}

/* musl always prefers readers. */
void cc_note_writer(pthread_rwlock_t *lock)
{
    (void)lock;
}

cc_lock_mode cc_reading_mode(pthread_rwlock_t *lock)
{
    (void)lock;
    return CC_SHARED;
}
