#include "os/plain_resources.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

cc_file cc_plain_open_own_thread(void)
{
    return open("/proc/thread-self/stat", O_RDONLY | O_CLOEXEC);
}

cc_file cc_plain_open_null_device(void)
{
    return open(CC_NULL_DEVICE, O_WRONLY | O_CLOEXEC);
}

cc_file cc_plain_duplicate(cc_file file)
{
    return dup(file);
}

FILE *cc_plain_stream(cc_file file)
{
    return fdopen(file, "w");
}

void cc_plain_close(cc_file file)
{
    close(file);
}

bool cc_plain_timer_create(void **timer)
{
    struct sigevent event = {.sigev_notify = SIGEV_NONE};
    return timer_create(CLOCK_THREAD_CPUTIME_ID, &event, timer) == 0;
}

void cc_plain_timer_stop(void *timer)
{
    timer_settime(timer, 0, &(struct itimerspec){0}, NULL);
}

void cc_plain_timer_delete(void *timer)
{
    timer_delete(timer);
}

void *cc_plain_reserve(size_t size)
{
    void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void cc_plain_release_start(void *start, size_t size)
{
    munmap(start, size);
}

void cc_plain_release(void *start, size_t size)
{
    munmap(start, size);
}
