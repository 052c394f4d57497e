/* Threads, timers and mappings. functions.h explains the rows. */
CC_FUNCTION(pthread_create, int,
            (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *),
             void *argument),
            (thread, attributes, run, argument))
