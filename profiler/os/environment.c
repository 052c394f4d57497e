#include "os/environment.h"

#include <stdlib.h>
#include <string.h>

const char *const cc_profiler_path_variables[] = {
    "CORECLR_PROFILER_PATH", "CORECLR_PROFILER_PATH_64", "CORECLR_PROFILER_PATH_ARM64", NULL};

void cc_redirect_profiler_path(const char *from, const char *to)
{
    for (const char *const *name = cc_profiler_path_variables; from && to && *name; name++) {
        const char *value = getenv(*name);
        if (value && strcmp(value, from) == 0)
            setenv(*name, to, 1);
    }
}
