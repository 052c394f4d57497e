#include "os/monitor.h"

#include <time.h>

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
    if (pthread_create(thread, NULL, run, NULL) != 0)
        return false;
    pthread_setname_np(*thread, name);
    return true;
}

bool cc_own_thread_join(cc_own_thread thread, unsigned seconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}
