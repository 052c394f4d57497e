/* Locks. functions.h explains the rows. C11's functions do not pass through those of POSIX. */
CC_FUNCTION(pthread_mutex_lock, int, (pthread_mutex_t * mutex), (mutex))
CC_FUNCTION(pthread_mutex_trylock, int, (pthread_mutex_t * mutex), (mutex))
CC_FUNCTION(pthread_mutex_timedlock, int, (pthread_mutex_t * mutex, const struct timespec *until),
            (mutex, until))
CC_FUNCTION(pthread_mutex_clocklock, int,
            (pthread_mutex_t * mutex, clockid_t clock, const struct timespec *until),
            (mutex, clock, until))
CC_FUNCTION(pthread_mutex_unlock, int, (pthread_mutex_t * mutex), (mutex))
CC_FUNCTION(pthread_mutex_init, int, (pthread_mutex_t * mutex, const pthread_mutexattr_t *kind),
            (mutex, kind))

CC_FUNCTION(mtx_lock, int, (mtx_t * mutex), (mutex))
CC_FUNCTION(mtx_trylock, int, (mtx_t * mutex), (mutex))
CC_FUNCTION(mtx_timedlock, int, (mtx_t * mutex, const struct timespec *until), (mutex, until))
CC_FUNCTION(mtx_unlock, int, (mtx_t * mutex), (mutex))

CC_FUNCTION(pthread_rwlock_rdlock, int, (pthread_rwlock_t * lock), (lock))
CC_FUNCTION(pthread_rwlock_wrlock, int, (pthread_rwlock_t * lock), (lock))
CC_FUNCTION(pthread_rwlock_tryrdlock, int, (pthread_rwlock_t * lock), (lock))
CC_FUNCTION(pthread_rwlock_trywrlock, int, (pthread_rwlock_t * lock), (lock))
CC_FUNCTION(pthread_rwlock_timedrdlock, int,
            (pthread_rwlock_t * lock, const struct timespec *until), (lock, until))
CC_FUNCTION(pthread_rwlock_timedwrlock, int,
            (pthread_rwlock_t * lock, const struct timespec *until), (lock, until))
CC_FUNCTION(pthread_rwlock_clockrdlock, int,
            (pthread_rwlock_t * lock, clockid_t clock, const struct timespec *until),
            (lock, clock, until))
CC_FUNCTION(pthread_rwlock_clockwrlock, int,
            (pthread_rwlock_t * lock, clockid_t clock, const struct timespec *until),
            (lock, clock, until))
CC_FUNCTION(pthread_rwlock_unlock, int, (pthread_rwlock_t * lock), (lock))

CC_FUNCTION(pthread_spin_lock, int, (pthread_spinlock_t * lock), (lock))
CC_FUNCTION(pthread_spin_trylock, int, (pthread_spinlock_t * lock), (lock))
CC_FUNCTION(pthread_spin_unlock, int, (pthread_spinlock_t * lock), (lock))
CC_FUNCTION(pthread_spin_init, int, (pthread_spinlock_t * lock, int is_shared), (lock, is_shared))

CC_FUNCTION(pthread_cond_wait, int, (pthread_cond_t * condition, pthread_mutex_t *mutex),
            (condition, mutex))
CC_FUNCTION(pthread_cond_timedwait, int,
            (pthread_cond_t * condition, pthread_mutex_t *mutex, const struct timespec *until),
            (condition, mutex, until))
CC_FUNCTION(pthread_cond_clockwait, int,
            (pthread_cond_t * condition, pthread_mutex_t *mutex, clockid_t clock,
             const struct timespec *until),
            (condition, mutex, clock, until))
CC_FUNCTION(cnd_wait, int, (cnd_t * condition, mtx_t *mutex), (condition, mutex))
CC_FUNCTION(cnd_timedwait, int, (cnd_t * condition, mtx_t *mutex, const struct timespec *until),
            (condition, mutex, until))

CC_FUNCTION(thrd_create, int, (thrd_t * thread, thrd_start_t run, void *argument),
            (thread, run, argument))
CC_FUNCTION(thrd_join, int, (thrd_t thread, int *result), (thread, result))
CC_FUNCTION(thrd_detach, int, (thrd_t thread), (thread))
