#include "os/pause.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void cc_sleep_microseconds(unsigned microseconds)
{
    struct timespec length = {microseconds / 1000000, microseconds % 1000000 * 1000L};
    /* Not nanosleep(), at which a thread can be cancelled: taking a lock is no such point. */
    syscall(SYS_nanosleep, &length, NULL);
}
