/* The destructors of thread_local objects. As with a libstdc++ that was built for musl, they run
 * from a thread key's destructor, or from an exit handler for the thread that calls exit. */
#include <pthread.h>
#include <stdlib.h>

#include "host/compat/compat.h"

typedef struct destructor {
    void (*destroy)(void *);
    void *object;
    struct destructor *earlier;
} destructor;

static pthread_key_t latest;

static void run_from(void *first)
{
    /* A destructor may add another. */
    for (destructor *each = first; each; each = pthread_getspecific(latest)) {
        pthread_setspecific(latest, each->earlier);
        each->destroy(each->object);
        free(each);
    }
}

static void run_at_exit(void)
{
    run_from(pthread_getspecific(latest));
}

static void prepare(void)
{
    if (pthread_key_create(&latest, run_from) != 0 || atexit(run_at_exit) != 0)
        abort();
}

int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library)
{
    (void)library; /* musl never unloads it */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    destructor *added = malloc(sizeof *added);
    if (!added)
        return -1;
    *added = (destructor){destroy, object, pthread_getspecific(latest)};
    return pthread_setspecific(latest, added);
}
