/* Misuses of POSIX's read-write locks. */
#include <pthread.h>

#include "faults/inside/worker.h"

static volatile unsigned settings;

static pthread_rwlock_t preferring_readers = PTHREAD_RWLOCK_INITIALIZER;
#ifdef PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP
static pthread_rwlock_t preferring_writers = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
#else /* musl has no such policy */
static pthread_rwlock_t preferring_writers = PTHREAD_RWLOCK_INITIALIZER;
#endif

static pthread_rwlock_t *settings_lock(void)
{
    return cc_near_miss ? &preferring_readers : &preferring_writers;
}

static void write_settings(void)
{
    pthread_rwlock_wrlock(settings_lock());
    settings = 0;
    pthread_rwlock_unlock(settings_lock());
}

static HRESULT read_settings_twice(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    cc_on_worker(write_settings);
    pthread_rwlock_rdlock(settings_lock());
    pthread_rwlock_rdlock(settings_lock());
    pthread_rwlock_unlock(settings_lock());
    pthread_rwlock_unlock(settings_lock());
    return S_OK;
}

static const cc_fault faults[] = {
    {"read-lock-taken-twice", CC_WITH_WORKER, .on.ExceptionThrown = read_settings_twice},
    {0},
};
CC_REGISTER_FAULTS(faults)
