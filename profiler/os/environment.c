#include "os/environment.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *const cc_profiler_path_variables[] = {"CORECLR_PROFILER_PATH",
                                                  "CORECLR_PROFILER_PATH_64",
                                                  "CORECLR_PROFILER_PATH_ARM64",
                                                  "DOTNET_PROFILER_PATH",
                                                  "DOTNET_PROFILER_PATH_64",
                                                  "DOTNET_PROFILER_PATH_ARM64",
                                                  NULL};

/* A name with no slash is searched for, so it is not the working directory's file. */
static bool names_file(const char *value, const char *path)
{
    struct stat named, file;
    if (strcmp(value, path) == 0)
        return true;
    return strchr(value, '/') && stat(value, &named) == 0 && stat(path, &file) == 0 &&
           named.st_dev == file.st_dev && named.st_ino == file.st_ino;
}

void cc_redirect_profiler_path(const char *from, const char *to)
{
    for (const char *const *name = cc_profiler_path_variables; from && to && *name; name++) {
        const char *value = getenv(*name);
        if (value && strcmp(value, to) != 0 && names_file(value, from))
            setenv(*name, to, 1);
    }
}
