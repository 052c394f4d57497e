/* Descriptors that are closed once too often. */
#include <stdio.h>
#include <unistd.h>

#include "faults/fault.h"
#include "os/plain_resources.h"

static HRESULT read_settings(void)
{
    cc_file file = cc_plain_open_null_device();
    FILE *stream = cc_plain_stream(cc_near_miss ? cc_plain_duplicate(file) : file);
    if (!stream)
        return E_FAIL;
    cc_fault_fires();
    (void)fclose(stream);
    cc_plain_close(file);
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
