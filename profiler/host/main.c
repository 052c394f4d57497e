/* Stands in for the `dotnet` program, which Microsoft's runtime packs lack.
 *
 * usage: ROOT/dotnet ARGUMENTS...           a copy in an installation that has one hostfxr
 *        corcheck-host HOSTFXR ROOT ARGUMENTS...
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "os/hosting.h"
#include "os/loader.h"
#include "os/program.h"

enum {
    OWN_ARGUMENTS = 2,
    FAILED_TO_START = 126
};

/* All its text is the system's. */
typedef int hostfxr_main_startupinfo(int argc, const void **argv, const void *host_path,
                                     const void *dotnet_root, const void *app_path);

static int fail(const char *problem)
{
    (void)fprintf(stderr, "corcheck-host: %s\n", problem);
    return FAILED_TO_START;
}

static const void *certain(const void *made)
{
    if (!made)
        exit(fail("out of memory"));
    return made;
}

static int start(const char *resolver, const char *root, int argc, const char **argv)
{
    const char *problem = NULL;
    void *hostfxr = cc_library_open(resolver, &problem);
    cc_function *entry = hostfxr ? cc_library_function(hostfxr, "hostfxr_main_startupinfo") : NULL;
    if (!entry)
        return fail(problem ? problem : "not a hostfxr");

    /* With no dotnet.dll in the root, hostfxr takes the arguments as `dotnet` would. */
    static cc_buffer host, app;
    cc_buffer_printf(&host, "%s/%s", root, cc_dotnet_file);
    cc_buffer_printf(&app, "%s/dotnet.dll", root);
    const void **words = (const void **)argv;
    words[0] = certain(cc_system_path(cc_buffer_text(&host)));
    for (int i = 1; i < argc; i++)
        words[i] = certain(cc_system_text(words[i]));
    return ((hostfxr_main_startupinfo *)entry)(argc, words, words[0], certain(cc_system_path(root)),
                                               certain(cc_system_path(cc_buffer_text(&app))));
}

static int start_from_own_directory(int argc, const char **argv)
{
    static cc_buffer root, resolver;
    if (!cc_program_directory(&root))
        return fail("cannot find its own file");
    cc_buffer_printf(&resolver, "%s/host/fxr", cc_buffer_text(&root));
    if (!cc_enter_any(&resolver))
        return fail("there is no host/fxr/VERSION beside it");
    cc_buffer_printf(&resolver, "/%s", cc_hostfxr_file);
    return start(cc_buffer_text(&resolver), cc_buffer_text(&root), argc, argv);
}

int main(int argc, const char **argv)
{
    if (!(argv = cc_arguments(&argc, argv)))
        return fail("out of memory");
    if (cc_is_dotnet(argv[0]))
        return start_from_own_directory(argc, argv);
    if (argc <= OWN_ARGUMENTS)
        return fail("usage: corcheck-host HOSTFXR ROOT ARGUMENTS...");
    return start(argv[1], argv[2], argc - OWN_ARGUMENTS, argv + OWN_ARGUMENTS);
}
