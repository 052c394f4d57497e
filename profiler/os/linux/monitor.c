#include "os/monitor.h"

#include <time.h>

enum {
    /* What the runtime gives its own threads on musl, whose default is 128 KB. */
    RUNTIMES_STACK = 1536 << 10
};

void cc_monitor_wait(cc_monitor *monitor)
{
    pthread_cond_wait(&monitor->changed, &monitor->lock);
}

void cc_monitor_wake_all(cc_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}

bool cc_own_thread_start(cc_own_thread *thread, const char *name, void *(*run)(void *))
{
    pthread_attr_t attributes;
    size_t size = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &size);
    if (size < RUNTIMES_STACK)
        pthread_attr_setstacksize(&attributes, RUNTIMES_STACK);
    bool has_started = pthread_create(thread, &attributes, run, NULL) == 0;
    pthread_attr_destroy(&attributes);
    if (has_started)
        pthread_setname_np(*thread, name);
    return has_started;
}

bool cc_own_thread_join(cc_own_thread thread, unsigned seconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}

bool cc_call_on_new_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, work, argument) == 0 && pthread_join(thread, NULL) == 0;
}
