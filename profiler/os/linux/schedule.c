#include "os/schedule.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static uint64_t nanoseconds_in(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

/* The file is opened each time, because a descriptor for each thread would use up the app's. */
static uint64_t time_queued(void)
{
    char line[80] = ""; /* time on a core, time queued, and the number of turns */
    int file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *second = read(file, line, sizeof line - 1) > 0 ? strchr(line, ' ') : NULL;
    close(file);
    return second ? strtoull(second, NULL, 10) : 0;
}

cc_schedule cc_read_schedule(void)
{
    int saved_errno = errno;
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    cc_schedule schedule = {nanoseconds_in(usage.ru_utime) + nanoseconds_in(usage.ru_stime),
                            time_queued(), (uint64_t)usage.ru_nvcsw};
    errno = saved_errno;
    return schedule;
}

uint64_t cc_processor_nanoseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
