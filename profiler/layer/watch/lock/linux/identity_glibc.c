#include "layer/watch/lock/linux/identity.h"

#include <stdatomic.h>

#include "base/hash.h"

enum {
    /* glibc's flags in a mutex's kind. */
    ROBUST = 16,
    PROCESS_SHARED = 128,

    /* A stamp is a number, a digest of the address, which a copy of the lock fails, and a flag. */
    NUMBER_SHIFT = 24,
    DIGEST = (1 << NUMBER_SHIFT) - 2,
    HAS_HAD_WRITER = 1,
};

typedef _Atomic uint64_t stamp;

static _Atomic cc_lock_id next_number = CC_FIRST_SUBJECTS_LOCK;

/* Null if glibc uses the word, or another process may. */
static stamp *mutex_stamp(pthread_mutex_t *mutex)
{
    bool is_free = !(mutex->__data.__kind & (ROBUST | PROCESS_SHARED));
    return is_free ? (stamp *)&mutex->__data.__list.__next : NULL;
}

static stamp *rwlock_stamp(pthread_rwlock_t *lock)
{
    return lock->__data.__shared ? NULL : (stamp *)&lock->__data.__pad2;
}

static uint64_t digest_of(const stamp *place)
{
    return (cc_mix(0, (uintptr_t)place) & DIGEST) | 2;
}

static bool is_stamped(const stamp *place)
{
    return place && (*place & DIGEST) == digest_of(place);
}

static cc_lock_id number_in(stamp *place)
{
    uint64_t found = *place, digest = digest_of(place);
    if ((found & DIGEST) != digest) {
        uint64_t fresh = next_number++ << NUMBER_SHIFT | digest;
        found = atomic_compare_exchange_strong(place, &found, fresh) ? fresh : found;
    }
    return found >> NUMBER_SHIFT;
}

cc_lock_id cc_mutex_id(pthread_mutex_t *mutex)
{
    stamp *place = mutex_stamp(mutex);
    return place ? number_in(place) : cc_id_by_address((uintptr_t)mutex);
}

cc_lock_id cc_rwlock_id(pthread_rwlock_t *lock)
{
    stamp *place = rwlock_stamp(lock);
    return place ? number_in(place) : cc_id_by_address((uintptr_t)lock);
}

bool cc_has_room_for_number(pthread_mutex_t *mutex)
{
    return mutex_stamp(mutex);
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
    return mutex->__data.__kind & ROBUST;
}

void cc_note_writer(pthread_rwlock_t *lock)
{
    stamp *place = rwlock_stamp(lock);
    if (is_stamped(place) && !(*place & HAS_HAD_WRITER))
        *place |= HAS_HAD_WRITER;
}

/* glibc takes PTHREAD_RWLOCK_PREFER_WRITER_NP for the default. */
cc_lock_mode cc_reading_mode(pthread_rwlock_t *lock)
{
    stamp *place = rwlock_stamp(lock);
    bool queues = lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP && place &&
                  (*place & HAS_HAD_WRITER);
    return queues ? CC_QUEUED : CC_SHARED;
}
