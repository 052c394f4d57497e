/* One thread of the subject's does not start, because the process has as many as it may. */
#include "layer/inject/shortage/stacks.h"

CC_SHORTAGE(CC_SHORT_OF_THREADS, EAGAIN, pthread_create, int,
            (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *),
             void *argument),
            (thread, attributes, run, argument), true, EAGAIN)

static void intercept(void)
{
    CC_MAY_REFUSE(pthread_create);
}

CC_REGISTER_SHORTAGE("thread", intercept)
