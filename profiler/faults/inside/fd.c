/* Descriptors that are closed once too often. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "faults/fault.h"

static HRESULT read_settings(void)
{
    int file = open("/dev/null", O_RDONLY | O_CLOEXEC);
    FILE *stream = fdopen(cc_near_miss ? dup(file) : file, "r");
    if (!stream)
        return E_FAIL;
    cc_fault_fires();
    (void)fclose(stream);
    close(file);
    return S_OK;
}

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
    {"close-after-fclose", .finish = read_settings},
    {"close-unset-descriptor", .finish = reset_connection, .on.Shutdown = close_connection},
    {0},
};
CC_REGISTER_FAULTS(faults)
