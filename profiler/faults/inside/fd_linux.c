/* A descriptor that is closed once too often. */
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

static const cc_fault faults[] = {
    {"close-after-fclose", .finish = read_settings},
    {0},
};
CC_REGISTER_FAULTS(faults)
