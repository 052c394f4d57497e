/* Threads, timers and mappings. functions.h explains the rows. */
CC_FUNCTION(pthread_create, int,
            (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *),
             void *argument),
            (thread, attributes, run, argument))
CC_FUNCTION(pthread_detach, int, (pthread_t thread), (thread))
CC_FUNCTION(pthread_join, int, (pthread_t thread, void **result), (thread, result))
CC_FUNCTION(pthread_tryjoin_np, int, (pthread_t thread, void **result), (thread, result))
CC_FUNCTION(pthread_timedjoin_np, int,
            (pthread_t thread, void **result, const struct timespec *limit),
            (thread, result, limit))
CC_FUNCTION(pthread_clockjoin_np, int,
            (pthread_t thread, void **result, int clock, const struct timespec *limit),
            (thread, result, clock, limit))
CC_FUNCTION(mmap, void *, (void *at, size_t size, int access, int flags, int file, off_t offset),
            (at, size, access, flags, file, offset))
CC_FUNCTION(mmap64, void *, (void *at, size_t size, int access, int flags, int file, off_t offset),
            (at, size, access, flags, file, offset))
CC_FUNCTION(mremap, void *, (void *start, size_t size, size_t new_size, int flags, void *at),
            (start, size, new_size, flags, at))
CC_FUNCTION(munmap, int, (void *start, size_t size), (start, size))
/* An older dlsym would find the oldest version of these, whose timers have another type. */
#if !CC_GLIBC_BEFORE(36)
CC_FUNCTION(timer_create, int, (int clock, void *event, void **timer), (clock, event, timer))
CC_FUNCTION(timer_delete, int, (void *timer), (timer))
#endif
