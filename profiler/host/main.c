/* Stands in for the `dotnet` program, which Microsoft's runtime packs lack.
 *
 * usage: ROOT/dotnet ARGUMENTS...           a copy in an installation that has one libhostfxr.so
 *        corcheck-host LIBHOSTFXR ROOT ARGUMENTS...
 */
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "os/loader.h"
#include "os/program.h"

enum {
    OWN_ARGUMENTS = 2,
    FAILED_TO_START = 126
};

typedef int hostfxr_main_startupinfo(int argc, const char **argv, const char *host_path,
                                     const char *dotnet_root, const char *app_path);

static int fail(const char *problem)
{
    (void)fprintf(stderr, "corcheck-host: %s\n", problem);
    return FAILED_TO_START;
}

static int start(const char *resolver, const char *root, int argc, const char **argv)
{
    const char *problem = NULL;
    void *hostfxr = cc_library_open(resolver, &problem);
    cc_function *entry = hostfxr ? cc_library_function(hostfxr, "hostfxr_main_startupinfo") : NULL;
    if (!entry)
        return fail(problem ? problem : "not a libhostfxr.so");

    /* With no dotnet.dll in the root, hostfxr takes the arguments as `dotnet` would. */
    static cc_buffer host, app;
    cc_buffer_printf(&host, "%s/dotnet", root);
    cc_buffer_printf(&app, "%s/dotnet.dll", root);
    argv[0] = cc_buffer_text(&host);
    return ((hostfxr_main_startupinfo *)entry)(argc, argv, cc_buffer_text(&host), root,
                                               cc_buffer_text(&app));
}

static int start_from_own_directory(int argc, const char **argv)
{
    static cc_buffer root, resolver;
    if (!cc_program_directory(&root))
        return fail("cannot find its own file");
    cc_buffer_printf(&resolver, "%s/host/fxr", cc_buffer_text(&root));
    if (!cc_enter_any(&resolver))
        return fail("there is no host/fxr/VERSION beside it");
    cc_buffer_puts(&resolver, "/libhostfxr.so");
    return start(cc_buffer_text(&resolver), cc_buffer_text(&root), argc, argv);
}

int main(int argc, const char **argv)
{
    const char *slash = strrchr(argv[0], '/');
    if (strcmp(slash ? slash + 1 : argv[0], "dotnet") == 0)
        return start_from_own_directory(argc, argv);
    if (argc <= OWN_ARGUMENTS)
        return fail("usage: corcheck-host LIBHOSTFXR ROOT ARGUMENTS...");
    return start(argv[1], argv[2], argc - OWN_ARGUMENTS, argv + OWN_ARGUMENTS);
}
