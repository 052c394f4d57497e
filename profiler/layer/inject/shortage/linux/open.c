/* One file of the subject's does not open, because the app has used up its descriptors. */
#include "layer/inject/shortage/stacks.h"

#define OPENS(name, result, parameters, arguments, failure)                                        \
    CC_SHORTAGE(CC_SHORT_OF_DESCRIPTORS, EMFILE, name, result, parameters, arguments, true, failure)

OPENS(open, int, (const char *path, int flags, mode_t mode), (path, flags, mode), -1)
OPENS(open64, int, (const char *path, int flags, mode_t mode), (path, flags, mode), -1)
OPENS(openat, int, (int from, const char *path, int flags, mode_t mode), (from, path, flags, mode),
      -1)
OPENS(openat64, int, (int from, const char *path, int flags, mode_t mode),
      (from, path, flags, mode), -1)
OPENS(fopen, FILE *, (const char *path, const char *mode), (path, mode), NULL)
OPENS(fopen64, FILE *, (const char *path, const char *mode), (path, mode), NULL)

static void intercept(void)
{
    CC_MAY_REFUSE(open);
    CC_MAY_REFUSE(open64);
    CC_MAY_REFUSE(openat);
    CC_MAY_REFUSE(openat64);
    CC_MAY_REFUSE(fopen);
    CC_MAY_REFUSE(fopen64);
}

CC_REGISTER_SHORTAGE("open", intercept)
