#include "os/pause.h"

#include "os/thread.h"
#include "os/windows/system.h"

/* Windows sleeps for whole milliseconds. */
void cc_sleep_microseconds(unsigned microseconds)
{
    uint64_t end = cc_nanoseconds() + microseconds * UINT64_C(1000);
    Sleep(microseconds / 1000);
    while (cc_nanoseconds() < end)
        SwitchToThread();
}
