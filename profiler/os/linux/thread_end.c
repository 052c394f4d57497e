#include "os/thread_end.h"

#include <limits.h>
#include <pthread.h>
#include <stdint.h>

/* Made early, so that it is one of the keys that glibc sets without allocating. Its value counts
 * the rounds of destructors. */
static pthread_key_t key;
static void (*at_end)(void);

static void wait_for_last_round(void *round)
{
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS - 1)
        pthread_setspecific(key, (void *)((uintptr_t)round + 1));
    else
        at_end();
}

void cc_watch_thread_ends(void (*handler)(void))
{
    at_end = handler;
    pthread_key_create(&key, wait_for_last_round);
}

void cc_await_thread_end(void)
{
    pthread_setspecific(key, (void *)1);
}

bool cc_were_threads_killed(void)
{
    return false;
}
