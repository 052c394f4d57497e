/* libcorcheck_inherit.so, preloaded into a user's app and so into its children.
 *
 * The layer shows the subject its own path in the environment, which is then what children
 * inherit. This puts the layer's path back as each of them starts. */
#include <errno.h>
#include <stdlib.h>

#include "os/environment.h"

__attribute__((constructor)) static void put_the_layer_back(void)
{
    int saved_errno = errno;
    cc_redirect_profiler_path(getenv("CORCHECK_SUBJECT"), getenv("CORCHECK_LAYER"));
    errno = saved_errno;
}
