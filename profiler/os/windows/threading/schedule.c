#include "os/schedule.h"

#include <errno.h>

#include "os/windows/system.h"

static uint64_t nanoseconds_in(FILETIME time)
{
    return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 100;
}

/* Windows does not say how long a thread was queued, nor how often it blocked. */
cc_schedule cc_read_schedule(void)
{
    int saved_errno = errno;
    FILETIME born, ended, kernel = {0}, user = {0};
    GetThreadTimes(GetCurrentThread(), &born, &ended, &kernel, &user);
    errno = saved_errno;
    return (cc_schedule){.ran = nanoseconds_in(kernel) + nanoseconds_in(user)};
}

uint64_t cc_processor_nanoseconds(void)
{
    FILETIME born, ended, kernel = {0}, user = {0};
    GetProcessTimes(GetCurrentProcess(), &born, &ended, &kernel, &user);
    return nanoseconds_in(kernel) + nanoseconds_in(user);
}
