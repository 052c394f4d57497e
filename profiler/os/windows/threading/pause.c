#include "os/pause.h"

#include <stdint.h>

#include "os/windows/system.h"

NTSTATUS NTAPI NtDelayExecution(BOOLEAN is_alertable, LARGE_INTEGER *duration);

/* Sleep takes only whole milliseconds. This takes units of 100 ns, negative for a time from now. */
void cc_sleep_microseconds(unsigned microseconds)
{
    NtDelayExecution(false, &(LARGE_INTEGER){.QuadPart = microseconds * INT64_C(-10)});
}
