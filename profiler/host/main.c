/* Stands in for the `dotnet` program, which Microsoft's runtime packs lack.
 * usage: corcheck-host LIBHOSTFXR DOTNET_ROOT ARGUMENTS... */
#include <stdio.h>

#include "base/buffer.h"
#include "os/loader.h"

enum {
    OWN_ARGUMENTS = 2,
    FAILED_TO_START = 126
};

typedef int hostfxr_main_startupinfo(int argc, const char **argv, const char *host_path,
                                     const char *dotnet_root, const char *app_path);

int main(int argc, const char **argv)
{
    if (argc <= OWN_ARGUMENTS) {
        (void)fputs("usage: corcheck-host LIBHOSTFXR DOTNET_ROOT ARGUMENTS...\n", stderr);
        return FAILED_TO_START;
    }
    const char *root = argv[2], *problem = NULL;
    void *hostfxr = cc_library_open(argv[1], &problem);
    cc_function *start = hostfxr ? cc_library_function(hostfxr, "hostfxr_main_startupinfo") : NULL;
    if (!start) {
        (void)fprintf(stderr, "corcheck-host: %s\n", problem ? problem : "not a libhostfxr.so");
        return FAILED_TO_START;
    }

    /* With no dotnet.dll in the root, hostfxr takes the arguments as `dotnet` would. */
    static cc_buffer host, app;
    cc_buffer_printf(&host, "%s/dotnet", root);
    cc_buffer_printf(&app, "%s/dotnet.dll", root);
    argv[OWN_ARGUMENTS] = cc_buffer_text(&host);
    return ((hostfxr_main_startupinfo *)start)(argc - OWN_ARGUMENTS, argv + OWN_ARGUMENTS,
                                               cc_buffer_text(&host), root, cc_buffer_text(&app));
}
