/* A handle that is closed once too often. */
#include <io.h>
#include <stdio.h>

#include "faults/fault.h"
#include "os/plain_resources.h"

static HRESULT read_settings(void)
{
    cc_file handle = cc_plain_open_null_device();
    int file = _open_osfhandle(handle, 0);
    FILE *stream = _fdopen(file, "w");
    if (!stream)
        return E_FAIL;
    cc_fault_fires();
    (void)fclose(stream);
    if (!cc_near_miss)
        cc_plain_close(handle);
    return S_OK;
}

static const cc_fault faults[] = {
    {"close-after-fclose", .finish = read_settings},
    {0},
};
CC_REGISTER_FAULTS(faults)
