/* The routes are in a library that is preloaded, if any family is watched. */
#include <dlfcn.h>

#include "layer/watch/routes.h"

cc_routes *cc_find_routes(void)
{
    return dlsym(RTLD_DEFAULT, "corcheck_routes");
}
