#include "os/hosting.h"

#include <stdlib.h>
#include <string.h>

const char cc_dotnet_file[] = "dotnet", cc_hostfxr_file[] = "libhostfxr.so";
const bool cc_loader_calls_dll_main = false;

void cc_end_at_once(int status)
{
    _Exit(status);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows counts them again */
const char **cc_arguments(int *count, const char **given)
{
    (void)count;
    return given;
}

bool cc_is_dotnet(const char *path)
{
    const char *slash = strrchr(path, '/');
    return strcmp(slash ? slash + 1 : path, cc_dotnet_file) == 0;
}

const void *cc_system_text(const char *text)
{
    return text;
}

const void *cc_system_path(const char *path)
{
    return path;
}
