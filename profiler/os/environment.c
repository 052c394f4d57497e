#include "os/environment.h"

#include <string.h>

#include "base/pattern.h"
#include "os/file.h"

const char *const cc_profiler_path_variables[] = {"CORECLR_PROFILER_PATH",
                                                  "CORECLR_PROFILER_PATH_64",
                                                  "CORECLR_PROFILER_PATH_ARM64",
                                                  "DOTNET_PROFILER_PATH",
                                                  "DOTNET_PROFILER_PATH_64",
                                                  "DOTNET_PROFILER_PATH_ARM64",
                                                  NULL};

/* A bare name is searched for, so it is not the working directory's file. */
static bool names_file(const char *value, const char *path)
{
    return strcmp(value, path) == 0 ||
           (cc_file_name(value) != value && cc_is_same_file(value, path));
}

void cc_redirect_profiler_path(const char *from, const char *to)
{
    for (const char *const *name = cc_profiler_path_variables; from && to && *name; name++) {
        const char *value = cc_variable(*name);
        if (value && strcmp(value, to) != 0 && names_file(value, from))
            cc_set_variable(*name, to);
    }
}
