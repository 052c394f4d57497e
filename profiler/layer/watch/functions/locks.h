/* Locks. functions.h explains the rows. */
CC_FUNCTION(pthread_mutex_lock, int, (pthread_mutex_t * mutex), (mutex))
CC_FUNCTION(pthread_mutex_unlock, int, (pthread_mutex_t * mutex), (mutex))
