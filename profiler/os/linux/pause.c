#include "os/pause.h"

#include <time.h>

void cc_sleep_microseconds(unsigned microseconds)
{
    struct timespec length = {microseconds / 1000000, microseconds % 1000000 * 1000L};
    nanosleep(&length, NULL);
}
