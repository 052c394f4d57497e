/* Misuses of locks. The threads take turns, so no run hangs by chance. */
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "faults/fault.h"
#include "os/thread.h"

enum {
    SURELY_ENOUGH_MILLISECONDS = 200
};

/* The worker lives from Initialize to Shutdown, and does each job while a callback waits. */
static pthread_t worker;
static sem_t given, done;
static void (*job)(void);
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void await(sem_t *signal)
{
    while (sem_wait(signal) != 0) {
    }
}

static void *work(void *unused)
{
    for (await(&given); job; await(&given)) {
        job();
        sem_post(&done);
    }
    return unused;
}

static HRESULT start_worker(void)
{
    sem_init(&given, 0, 0);
    sem_init(&done, 0, 0);
    return pthread_create(&worker, NULL, work, NULL) == 0 ? S_OK : E_FAIL;
}

static void give(void (*next)(void))
{
    job = next;
    sem_post(&given);
}

/* Only the first callback to ask gets the worker. */
static bool gets_worker(void)
{
    static atomic_bool is_taken;
    if (is_taken || pthread_mutex_trylock(&turn) != 0)
        return false;
    is_taken = true;
    cc_fault_fires();
    return true;
}

static void on_worker(void (*next)(void))
{
    if (gets_worker()) {
        give(next);
        await(&done);
        pthread_mutex_unlock(&turn);
    }
}

static HRESULT stop_worker(ICorProfilerCallback11 *self)
{
    pthread_mutex_lock(&turn);
    give(NULL);
    pthread_join(worker, NULL);
    pthread_mutex_unlock(&turn);
    return cc_reference_shutdown(self);
}

static pthread_mutex_t everything = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t threads = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t counts = PTHREAD_MUTEX_INITIALIZER;
static volatile unsigned exceptions;

static void count_under(pthread_mutex_t *outer, pthread_mutex_t *inner)
{
    if (cc_near_miss)
        pthread_mutex_lock(&everything);
    pthread_mutex_lock(outer);
    pthread_mutex_lock(inner);
    exceptions++;
    pthread_mutex_unlock(inner);
    pthread_mutex_unlock(outer);
    if (cc_near_miss)
        pthread_mutex_unlock(&everything);
}

static void flush_counts(void)
{
    count_under(&counts, &threads);
}

static HRESULT count_for_thread(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    count_under(&threads, &counts);
    on_worker(flush_counts);
    return S_OK;
}

static HRESULT count_exception(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    pthread_mutex_lock(&counts);
    exceptions++;
    pthread_mutex_unlock(&counts);
    return S_OK;
}

static void sample(void)
{
    if (!cc_near_miss)
        pthread_mutex_lock(&counts);
    bool is_suspended = SUCCEEDED(cc_runtime->vtbl->SuspendRuntime(cc_runtime));
    if (cc_near_miss)
        pthread_mutex_lock(&counts);
    exceptions = 0;
    pthread_mutex_unlock(&counts);
    if (is_suspended)
        cc_runtime->vtbl->ResumeRuntime(cc_runtime);
}

/* This callback is in preemptive mode, so the suspension does not wait for it. */
static HRESULT have_sample_taken(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self, (void)function;
    on_worker(sample);
    return S_OK;
}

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
    exceptions = 0;
    pthread_rwlock_unlock(settings_lock());
}

static HRESULT read_settings_twice(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    on_worker(write_settings);
    pthread_rwlock_rdlock(settings_lock());
    pthread_rwlock_rdlock(settings_lock());
    pthread_rwlock_unlock(settings_lock());
    pthread_rwlock_unlock(settings_lock());
    return S_OK;
}

static void release_at_exit(void *mutex)
{
    pthread_mutex_unlock(mutex);
}

static void *fail_with_lock(void *unused)
{
    pthread_key_t key;
    pthread_mutex_lock(&counts);
    if (cc_near_miss && pthread_key_create(&key, release_at_exit) == 0)
        pthread_setspecific(key, &counts);
    return unused;
}

static HRESULT lose_lock(void)
{
    cc_on_own_thread(fail_with_lock, NULL);
    return S_OK;
}

static HRESULT take_lost_lock(ICorProfilerCallback11 *self, ObjectID thrown)
{
    cc_fault_fires();
    return count_exception(self, thrown);
}

static volatile unsigned *record;
static atomic_bool is_record_taken, is_record_read;

static void read_record(void)
{
    pthread_mutex_lock(&counts);
    const volatile unsigned *taken = record;
    is_record_taken = true;
    if (cc_near_miss)
        exceptions = *taken;
    pthread_mutex_unlock(&counts);
    if (!cc_near_miss)
        exceptions = *taken;
    is_record_read = true;
}

static HRESULT publish_record(ICorProfilerCallback11 *self, ObjectID thrown)
{
    (void)self, (void)thrown;
    if (!gets_worker())
        return S_OK;
    record = calloc(1, sizeof *record);
    if (record) {
        give(read_record);
        while (!is_record_taken)
            cc_sleep_milliseconds(1);
        uint64_t end = cc_nanoseconds() + SURELY_ENOUGH_MILLISECONDS * UINT64_C(1000000);
        while (!is_record_read && cc_nanoseconds() < end)
            cc_sleep_milliseconds(1);
        pthread_mutex_lock(&counts);
        free((void *)record);
        pthread_mutex_unlock(&counts);
        await(&done);
    }
    pthread_mutex_unlock(&turn);
    return S_OK;
}

#define WITH_WORKER COR_PRF_MONITOR_EXCEPTIONS, .finish = start_worker, .on.Shutdown = stop_worker

static const cc_fault faults[] = {
    {"locks-in-both-orders", WITH_WORKER, .on.ExceptionThrown = count_for_thread},
    {"lock-across-suspension", WITH_WORKER, .on.ExceptionThrown = count_exception,
     .on.ExceptionSearchCatcherFound = have_sample_taken},
    {"read-lock-taken-twice", WITH_WORKER, .on.ExceptionThrown = read_settings_twice},
    {"thread-ends-with-lock", COR_PRF_MONITOR_EXCEPTIONS, .finish = lose_lock,
     .on.ExceptionThrown = take_lost_lock},
    {"use-after-unlock", WITH_WORKER, .on.ExceptionThrown = publish_record},
    {0},
};
CC_REGISTER_FAULTS(faults)
