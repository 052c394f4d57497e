/* A descriptor that is closed though it is not the profiler's. */
#include <unistd.h>

#include "faults/fault.h"

static int connection;

static HRESULT reset_connection(void)
{
    connection = cc_near_miss ? -1 : 0;
    return S_OK;
}

static HRESULT close_connection(ICorProfilerCallback11 *self)
{
    cc_fault_fires();
    close(connection);
    return cc_reference_shutdown(self);
}

static const cc_fault faults[] = {
    {"close-unset-descriptor", .finish = reset_connection, .on.Shutdown = close_connection},
    {0},
};
CC_REGISTER_FAULTS(faults)
